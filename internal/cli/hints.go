package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
)

// knownElsewhereAs has what HBase's shell, cbt and SQL call our commands.
var knownElsewhereAs = map[string][]string{
	"ls": {"tables", "show"}, "get": {"lookup", "get_counter"}, "scan": {"read", "select"}, "put": {"set", "insert"},
	"delete": {"deleteall", "deleterow", "rm"}, "create": {"createtable"}, "drop": {"deletetable"}, "describe": {"desc"},
	"truncate": {"truncate_preserve", "deleteallrows"}, "compact": {"major_compact"}, "regions": {"list_regions"}, "merge": {"merge_region"},
	"namespace": {"create_namespace", "list_namespace", "drop_namespace"},
	"snapshot":  {"list_snapshots", "clone_snapshot", "restore_snapshot", "delete_snapshot"},
}

// didYouMean returns a clause that offers the names nearest to one that is wrong, or "".
func didYouMean(wrong string, names []string) string {
	wrong = strings.ToLower(wrong)
	var nearest []string
	least := min(1+len(wrong)/4, 3, len(wrong)-1)
	for _, name := range names {
		if len(wrong) > len(name)+100 {
			continue // the distance takes time in proportion to both
		}
		lower := strings.ToLower(name)
		// The namespace may be all that is wrong.
		distance := min(levenshtein.ComputeDistance(wrong, lower), 1+levenshtein.ComputeDistance(afterColon(wrong), afterColon(lower)))
		if distance < least {
			nearest, least = nil, distance
		}
		if distance == least {
			nearest = append(nearest, name)
		}
	}
	if len(nearest) == 0 {
		return ""
	}
	return "; did you mean " + strings.Join(nearest[:min(len(nearest), 3)], " or ") + "?"
}

func afterColon(name string) string { return name[strings.IndexByte(name, ':')+1:] }

func familyOf(column string) string {
	family, _, _ := strings.Cut(column, ":")
	return family
}

func suggestFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return fmt.Errorf("%w%s", err, didYouMean("--"+unknown.GetSpecifiedName(), names))
}

// withDoctor is for a failure to connect.
func withDoctor(err error) error {
	if _, ok := errors.AsType[*hbase.OpError](err); !ok || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%w\n'remora doctor' checks each step, and says what to change.", err) //nolint:revive,staticcheck // a sentence for the user
}

// withHint adds to the failure of a misspelt name what may have been meant.
func (a *app) withHint(cmd *cobra.Command, admin *admin.Admin, err error) error {
	ctx, cancel := context.WithTimeout(cmd.Context(), loadPatience)
	defer cancel()
	args := cmd.Flags().Args()
	nearest := func(kind string, list lister) string {
		names, _ := list(ctx, admin) // without them there is no hint
		for _, arg := range argumentsNamed(cmd, args, kind) {
			if !slices.Contains(names, strings.TrimPrefix(arg, "default:")) {
				return didYouMean(arg, names)
			}
		}
		return ""
	}
	var hint string
	switch tables, created := argumentsNamed(cmd, args, "TABLE"), argumentsNamed(cmd, args, "NEW-TABLE"); {
	case errors.Is(err, hbase.ErrNamespaceNotFound) && len(created) > 0:
		hint = "; make it with 'remora namespace create " + familyOf(created[0]) + "'"
	case errors.Is(err, hbase.ErrTableNotFound) || errors.Is(err, hbase.ErrNamespaceNotFound) && len(tables) > 0:
		hint = nearest("TABLE", tableNames)
	case errors.Is(err, hbase.ErrNamespaceNotFound):
		hint = nearest("NAMESPACE", namespaceNames)
	case errors.Is(err, hbase.ErrSnapshotNotFound):
		hint = nearest("SNAPSHOT", snapshotNames)
	case errors.Is(err, hbase.ErrTableDisabled) && len(tables) > 0:
		hint = "; open it with 'remora enable " + tables[0] + "'"
	case errors.Is(err, hbase.ErrFamilyNotFound) && len(tables) > 0:
		return a.explainFamily(ctx, admin, tables[0], err)
	}
	return fmt.Errorf("%w%s", err, hint)
}

// explainFamily replaces the server's message, which holds the table's whole schema.
func (a *app) explainFamily(ctx context.Context, admin *admin.Admin, table string, err error) error {
	schema, describeErr := admin.DescribeTable(ctx, table)
	for _, column := range a.families {
		if family := familyOf(column); describeErr == nil && family != "" && schema.Family(family) == nil {
			names := familyNames(schema)
			return fmt.Errorf("%w: table %s has %s, and no family %.100s%s",
				hbase.ErrFamilyNotFound, table, strings.Join(names, ", "), family, didYouMean(family, names))
		}
	}
	return err
}
