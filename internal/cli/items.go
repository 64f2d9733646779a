package cli

import (
	"cmp"
	"encoding/json"
	"strconv"
	"time"

	"github.com/remora-hbase/remora/internal/bytetext"
)

// A field is one named value of an item. A bare one is a JSON number or boolean, or
// null if it is empty.
type field struct {
	name, text string
	bare       bool
}

func textField(name, value string) field { return field{name: name, text: bytetext.Escape(value)} }

func numberField[T int | int64](name string, n T) field {
	return field{name, strconv.FormatInt(int64(n), 10), true}
}

// A describer gives the fields of an item, which have the same names for all.
type describer[T any] func(T) []field //nolint:forbidigo // a constraint

// printItems prints a list with a line, or a JSON object, for each item.
func printItems[T any](a *app, items []T, describe describer[T]) error { //nolint:forbidigo // a constraint
	var zero T
	p := a.newPrinter(namesOf(describe(zero))...)
	for _, item := range items {
		p.item(describe(item))
	}
	return p.finish(nil)
}

// printItem prints one item, which in JSON is not in a list.
func (a *app) printItem(fields ...field) error {
	p := a.newSinglePrinter(namesOf(fields)...)
	p.item(fields)
	return p.finish(nil)
}

func namesOf(fields []field) (names []string) {
	for _, f := range fields {
		names = append(names, f.name)
	}
	return names
}

func (p *printer) item(fields []field) {
	var texts []string
	object := map[string]json.RawMessage{}
	for _, f := range fields {
		if texts, object[f.name] = append(texts, f.text), []byte(cmp.Or(f.text, "null")); !f.bare {
			object[f.name], _ = json.Marshal(f.text) // a string always encodes
		}
	}
	if encoded, _ := json.Marshal(object); p.isJSON() {
		p.value(encoded)
	} else {
		p.record(texts...)
	}
}

func millisField(name string, d time.Duration) field {
	return field{name, strconv.FormatFloat(float64(d.Microseconds())/1000, 'f', -1, 64), true}
}
