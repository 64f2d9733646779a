package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/internal/bench"
	"github.com/remora-hbase/remora/internal/bytetext"
)

// completionPatience is how long a Tab waits for the cluster.
const completionPatience = 2 * time.Second

// addCompletions teaches every command to complete its arguments, by their names in its
// Use line, and its flags. They serve bash, zsh, fish and our own shell alike.
func (a *app) addCompletions(cmd *cobra.Command) {
	if !cmd.HasSubCommands() {
		cmd.ValidArgsFunction = a.completeArgument
	}
	for name, complete := range map[string]cobra.CompletionFunc{
		"format":  words("table", "json", "jsonl", "csv", "tsv"),
		"client":  words("remora", "java-0.96", "java-1", "java-2"),
		"family":  a.completeFamily(""),
		"drop":    a.completeFamily(""),
		"set":     a.completeFamily(":"),
		"columns": a.completeFamily(":"),
	} {
		if cmd.LocalFlags().Lookup(name) != nil {
			_ = cmd.RegisterFlagCompletionFunc(name, complete) // it exists, and has none yet
		}
	}
	for _, sub := range cmd.Commands() {
		a.addCompletions(sub)
	}
}

func beginningWith(typed string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, typed) })
}

func words(all ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return beginningWith(typed, all), cobra.ShellCompDirectiveNoFileComp
	}
}

func (a *app) completeArgument(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var names []string
	switch name := nameOfArgument(cmd, len(args)); name {
	case "FILE", "DIR":
		return nil, cobra.ShellCompDirectiveDefault
	case "COLUMN", "FAMILY:QUALIFIER", "FAMILY:QUALIFIER=VALUE":
		return a.completeFamily(":")(cmd, args, typed)
	case "TABLE":
		names = a.fetchNames(cmd, tableNames)
	case "NAMESPACE":
		names = a.fetchNames(cmd, namespaceNames)
	case "SNAPSHOT":
		names = a.fetchNames(cmd, snapshotNames)
	case "WORKLOAD":
		names = bench.Workloads()
	}
	return words(names...)(cmd, args, typed)
}

// completeFamily offers the families of the command's table, each with an ending.
func (a *app) completeFamily(ending string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (names []string, directive cobra.ShellCompDirective) {
		if directive = cobra.ShellCompDirectiveNoFileComp; ending != "" {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		tables := argumentsNamed(cmd, args, "TABLE")
		if len(tables) == 0 {
			return nil, directive
		}
		earlier := typed[:strings.LastIndexByte(typed, ',')+1] // --columns takes a list
		for _, family := range a.fetchNames(cmd, func(ctx context.Context, admin *admin.Admin) ([]string, error) {
			schema, err := admin.DescribeTable(ctx, tables[0])
			return familyNames(schema), err
		}) {
			names = append(names, earlier+family+ending)
		}
		return beginningWith(typed, names), directive
	}
}

// fetchNames returns names as they are typed, or none if the cluster does not give them.
func (a *app) fetchNames(cmd *cobra.Command, list lister) []string {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
	defer cancel()
	cfg, err := a.clusterConfig(cmd)
	if err != nil {
		return nil
	}
	client, release, err := a.client(ctx, cfg)
	if err != nil {
		return nil
	}
	defer release()
	names, _ := list(ctx, admin.New(client)) // a Tab is no place for an error
	for i, name := range names {
		names[i] = inertWord(name)
	}
	slices.Sort(names)
	return names
}

// inertWord is bytetext.Escape, and also escapes all that a shell would act on. A
// family's name can hold any of it.
func inertWord(name string) string {
	var b strings.Builder
	for _, c := range []byte(bytetext.Escape(name)) {
		if strings.IndexByte(" !\"#$&'()*,;<=>?[]^`{|}~", c) >= 0 {
			b.Write(bytetext.AppendHex(nil, c))
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}
