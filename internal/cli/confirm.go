package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/plural"
)

func addYesFlag(cmd *cobra.Command) {
	cmd.Flags().BoolP("yes", "y", false, "delete data without asking")
}

var errDeclined = errors.New("nothing was changed")

// confirm lets a command that destroys data go on if it has --yes, or if a person
// agrees. The deed completes the sentence "This ...". Before any question, inspect
// finds what would be lost, and fails if there is no such thing.
func (a *app) confirm(cmd *cobra.Command, deed string, inspect func() (string, error)) error {
	if yes, _ := cmd.Flags().GetBool("yes"); yes { // the flag exists
		return nil
	}
	if screenOf(a.stderr).width == 0 || screenOf(os.Stdin).width == 0 {
		return fmt.Errorf("this %s; add --yes to go ahead", deed)
	}
	found, err := inspect()
	if err != nil {
		return err
	}
	a.say(strings.TrimSpace("This " + deed + ". " + found))
	answer := strings.ToLower(strings.TrimSpace(a.ask(cmd.Context(), "Go ahead? [y/N] ")))
	if answer != "y" && answer != "yes" {
		return errDeclined
	}
	return nil
}

// ask returns a line from the terminal, or "" after an interrupt.
func (a *app) ask(ctx context.Context, question string) string {
	if a.session != nil && a.session.editor != nil {
		answer, _ := a.session.editor.read(ctx, question) // no answer is no
		return answer
	}
	fmt.Fprint(a.stderr, question)
	answer, err := unlessCancelled(ctx, func() (string, error) { return bufio.NewReader(os.Stdin).ReadString('\n') })
	if err != nil {
		fmt.Fprintln(a.stderr)
		return ""
	}
	return answer
}

// unlessCancelled waits for a read that cannot be interrupted. The process must be
// about to end if that is given up.
func unlessCancelled(ctx context.Context, read func() (string, error)) (string, error) {
	var (
		line string
		err  error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		line, err = read()
	}()
	select {
	case <-done:
		return line, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// An inspector says, in a sentence, what is under a name.
type inspector func(ctx context.Context, admin *admin.Admin, name string) (string, error)

// confirmed makes an adminCommand confirm. The deed's verb takes its first argument.
func (a *app) confirmed(cmd *cobra.Command, deed string, inspect inspector) *cobra.Command {
	addYesFlag(cmd)
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		names, err := parseAll(args)
		if err != nil {
			return err
		}
		return a.confirm(cmd, fmt.Sprintf(deed, args[0]), func() (found string, _ error) {
			err := a.administer(cmd, func(ctx context.Context, admin *admin.Admin) (err error) {
				found, err = inspect(ctx, admin, names[0])
				return err
			})
			return found, err
		})
	}
	return cmd
}

func describeContents(ctx context.Context, admin *admin.Admin, table string) (string, error) {
	schema, err := admin.DescribeTable(ctx, table)
	if err != nil {
		return "", err
	}
	found := "Its families are " + strings.Join(familyNames(schema), ", ")
	// A table that is broken can still be dropped.
	if regions, err := admin.Regions(ctx, table); err == nil {
		found += ", in " + plural.Of(len(regions), "region")
		loads, _ := regionLoads(ctx, admin)
		var size int64
		for _, r := range regions {
			size += sizeOf(loads[r.Name])
		}
		if size > 0 {
			found += " of about " + byteSize(size<<20)
		}
	}
	return found + ".", nil
}

func describeSnapshot(ctx context.Context, admin *admin.Admin, name string) (string, error) {
	snapshots, err := admin.ListSnapshots(ctx)
	if err != nil {
		return "", err
	}
	for _, s := range snapshots {
		if s.Name == name {
			return fmt.Sprintf("It was taken of table %s at %s.", s.Table, s.Created.UTC().Format(time.RFC3339)), nil
		}
	}
	return "", fmt.Errorf("%s: %w", name, hbase.ErrSnapshotNotFound)
}
