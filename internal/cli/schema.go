package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora/admin"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/bytetext"
	"github.com/remora-hbase/remora/internal/wire"
)

const setUsage = "set `[FAMILY:]KEY=VALUE` of a family or the table, or with no value unset it; can be repeated"

// applySettings carries out the values of --set.
func applySettings(schema *hbase.TableSchema, settings []string) error {
	for _, setting := range settings {
		name, value, ok := strings.Cut(setting, "=")
		family, key, inFamily := strings.Cut(name, ":")
		if !inFamily {
			key = name
		}
		words, err := parseAll([]string{family, key, value})
		if err != nil || !ok || key == "" {
			return wire.Invalid(fmt.Sprintf("--set '%.100s' is not [FAMILY:]KEY=VALUE", setting))
		}
		// HBase would store a key in the wrong case, and ignore it.
		if family, key, value = words[0], words[1], words[2]; !strings.ContainsAny(key, ".$") {
			key = strings.ToUpper(key)
		}
		switch f := schema.Family(family); {
		case !inFamily && slices.Contains(familyKeys, key):
			return wire.Invalid(fmt.Sprintf("%s is a family's setting; write FAMILY:%s", key, setting))
		case !inFamily:
			schema.Set(key, value)
		case f == nil:
			return fmt.Errorf("--set '%.100s': %w", setting, hbase.ErrFamilyNotFound)
		default:
			if err := f.Set(key, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// familyKeys would be stored on a table too, and do nothing there.
var familyKeys = []string{
	"VERSIONS", "MIN_VERSIONS", "TTL", "COMPRESSION", "DATA_BLOCK_ENCODING", "BLOOMFILTER", "BLOCKSIZE", "BLOCKCACHE",
	"IN_MEMORY", "KEEP_DELETED_CELLS", "REPLICATION_SCOPE",
}

func (a *app) createCommand() *cobra.Command {
	var (
		splits, settings []string
		versions         int
		ttl              time.Duration
		salt             saltFlag
	)
	cmd := a.adminCommand("create NEW-TABLE FAMILY...", "Create a table", func(ctx context.Context, admin *admin.Admin, args []string) error {
		schema := hbase.TableSchema{Name: args[0]}
		for _, name := range args[1:] {
			schema.Families = append(schema.Families, hbase.Family{Name: name, MaxVersions: versions, TTL: ttl})
		}
		if err := applySettings(&schema, settings); err != nil {
			return err
		}
		return admin.CreateTable(ctx, schema, append(splits, salt.SplitKeys()...)...)
	})
	cmd.Example = "  remora create users d --split g --split p --ttl 30d --set d:COMPRESSION=GZ"
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		splits, err = parseAll(splits)
		return err
	}
	cmd.Flags().StringArrayVar(&splits, "split", nil, "start a region at this `KEY`; can be repeated")
	cmd.Flags().Var(&salt, "salt", "start a region for each of `N` salt buckets")
	cmd.Flags().Var(ttlFlag{&ttl}, "ttl", "let cells expire after this long, such as 12h or 30d")
	cmd.Flags().IntVar(&versions, "versions", 1, "keep `N` versions of each column")
	cmd.Flags().StringArrayVar(&settings, "set", nil, setUsage)
	return cmd
}

func (a *app) alterCommand() *cobra.Command {
	var added, dropped, settings []string
	edit := func(schema *hbase.TableSchema) error {
		for _, name := range dropped {
			if schema.Family(name) == nil {
				return fmt.Errorf("--drop %s: %w", bytetext.Escape(name), hbase.ErrFamilyNotFound)
			}
			schema.Families = slices.DeleteFunc(schema.Families, func(f hbase.Family) bool { return f.Name == name })
		}
		for _, name := range added {
			if schema.Family(name) != nil || slices.Contains(dropped, name) {
				return fmt.Errorf("--add %s: the table has that family", bytetext.Escape(name))
			}
			schema.Families = append(schema.Families, hbase.Family{Name: name})
		}
		return applySettings(schema, settings)
	}
	cmd := a.adminCommand("alter TABLE", "Change a table's families and settings", func(ctx context.Context, admin *admin.Admin, args []string) error {
		return admin.AlterTable(ctx, args[0], edit)
	})
	cmd.Example = "  remora alter users --add stats --set stats:VERSIONS=5 --set MAX_FILESIZE=2147483648"
	cmd.PreRunE = func(cmd *cobra.Command, args []string) (err error) {
		if len(added)+len(dropped)+len(settings) == 0 {
			return errors.New("give --add, --drop or --set")
		}
		if added, err = parseAll(added); err == nil {
			dropped, err = parseAll(dropped)
		}
		a.families = slices.Clone(dropped)
		for _, setting := range settings {
			if name, _, _ := strings.Cut(setting, "="); strings.Contains(name, ":") && !slices.Contains(added, familyOf(name)) {
				a.families = append(a.families, name)
			}
		}
		if err != nil || len(dropped) == 0 {
			return err
		}
		return a.confirm(cmd, fmt.Sprintf("deletes all data in family %s of table %s", strings.Join(dropped, " and "), args[0]), func() (string, error) {
			return "", a.administer(cmd, func(ctx context.Context, admin *admin.Admin) error {
				schema, err := admin.DescribeTable(ctx, args[0])
				if err != nil {
					return err
				}
				return edit(&schema)
			})
		})
	}
	cmd.Flags().StringArrayVar(&added, "add", nil, "add this `FAMILY`; can be repeated")
	cmd.Flags().StringArrayVar(&dropped, "drop", nil, "delete this `FAMILY` and its data; can be repeated")
	cmd.Flags().StringArrayVar(&settings, "set", nil, setUsage)
	addYesFlag(cmd)
	return cmd
}

type settings = map[string]string

func escaped(all ...settings) settings {
	merged := settings{}
	for _, s := range all {
		for key, value := range s {
			merged[bytetext.Escape(key)] = bytetext.Escape(value)
		}
	}
	return merged
}

func (a *app) describeCommand() *cobra.Command {
	return a.adminCommand("describe TABLE", "Print a table's families and settings", func(ctx context.Context, admin *admin.Admin, args []string) error {
		schema, err := admin.DescribeTable(ctx, args[0])
		if err != nil {
			return err
		}
		description := struct {
			Name     string              `json:"name"`
			Enabled  *bool               `json:"enabled,omitempty"`
			Settings settings            `json:"settings"`
			Families map[string]settings `json:"families"`
		}{Name: schema.Name, Settings: escaped(schema.Attributes), Families: map[string]settings{}}
		for _, f := range schema.Families {
			description.Families[bytetext.Escape(f.Name)] = escaped(f.Configuration, f.Settings())
		}
		if enabled, err := admin.IsEnabled(ctx, args[0]); err == nil {
			description.Enabled = &enabled
		} else if !errors.Is(err, errors.ErrUnsupported) {
			return err
		}

		p := a.newSinglePrinter("family", "setting", "value")
		if encoded, _ := json.Marshal(description); p.isJSON() { // strings always encode
			p.value(encoded)
			return p.finish(nil)
		}
		if description.Enabled != nil {
			p.record("", "enabled", strconv.FormatBool(*description.Enabled))
		}
		description.Families[""] = description.Settings
		for _, family := range slices.Sorted(maps.Keys(description.Families)) {
			for _, key := range slices.Sorted(maps.Keys(description.Families[family])) {
				p.record(family, key, description.Families[family][key])
			}
		}
		return p.finish(nil)
	})
}
