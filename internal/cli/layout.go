package cli

import (
	"errors"
	"fmt"
	"maps"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/datafile"
	"github.com/remora-hbase/remora/rowkey"
)

// A layout is the flags that say how a table's keys and values are stored.
type layout struct {
	types datafile.Types
	salt  saltFlag
}

func (l *layout) addFlags(cmd *cobra.Command) {
	l.types = datafile.Types{}
	cmd.Flags().Var(typesFlag(l.types), "type", "the Java type of a column, of FAMILY:* or of the key, as `COLUMN=TYPE,...`: "+
		"byte, short, int, long, float, double, boolean, decimal or time; a key can have parts, as in key=text+reverse-time")
	cmd.Flags().Var(&l.salt, "salt", "the table's keys are salted into `N` buckets")
}

func (l *layout) table(client *remora.Client, name string) *remora.Table {
	if l.salt.set {
		return client.Table(name).Salted(l.salt.Salt)
	}
	return client.Table(name)
}

// stored salts a key that does not pass through table.
func (l *layout) stored(key string) string {
	if l.salt.set {
		return l.salt.Key(key)
	}
	return key
}

func (l *layout) encode(column, text string) ([]byte, error) {
	t := l.types.Of(column)
	if t == nil {
		return []byte(text), nil
	}
	value, err := t.Encode(text)
	if err != nil {
		err = fmt.Errorf("%.100s: %w", column, err)
	}
	return value, err
}

func (l *layout) encodeKey(text string) (string, error) {
	key, err := l.encode("key", text)
	return string(key), err
}

// encodeBounds converts those that are not empty.
func (l *layout) encodeBounds(bounds ...*string) error {
	for _, bound := range bounds {
		if t := l.types.Of("key"); t != nil && *bound != "" {
			encoded, err := t.EncodePrefix(*bound)
			if *bound = string(encoded); err != nil {
				return fmt.Errorf("key: %w", err)
			}
		}
	}
	return nil
}

// decode turns a row's typed values into text.
func (l *layout) decode(row *hbase.Row) (err error) {
	if len(l.types) == 0 {
		return nil
	}
	for i, c := range row.Cells {
		if t := l.types.Of(c.Column()); t != nil {
			text, err := t.Decode(c.Value)
			if row.Cells[i].Value = []byte(text); err != nil {
				return fmt.Errorf("row %.100q, column %.100q: %w", row.Key, c.Column(), err)
			}
		}
	}
	if t, key := l.types.Of("key"), row.Key; t != nil {
		if row.Key, err = t.Decode([]byte(key)); err != nil {
			return fmt.Errorf("the key %.100q: %w", key, err)
		}
	}
	return nil
}

func (a *app) warnOfUnusedType(l *layout) {
	if name := l.types.Unused(); name != "" {
		a.say(fmt.Sprintf("--type names %q, and no such column was read", name))
	}
}

type typesFlag datafile.Types

func (f typesFlag) Type() string { return "types" }

func (f typesFlag) String() string { return "" }

func (f typesFlag) Set(text string) error {
	types, err := datafile.ParseTypes([]string{text})
	maps.Copy(f, typesFlag(types))
	return errors.Unwrap(err) // the flag's parser names the flag and its text
}

type saltFlag struct {
	rowkey.Salt
	set bool
}

func (f *saltFlag) Type() string { return "buckets" }

func (f *saltFlag) String() string { return "" }

func (f *saltFlag) Set(text string) (err error) {
	buckets, _ := strconv.Atoi(text) // zero is refused
	if f.Salt, err = rowkey.NewSalt(buckets); err != nil {
		return errors.New("it is not a number of buckets from 1 to 256")
	}
	f.set = true
	return nil
}
