package datafile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/remora-hbase/remora/hbase"
)

func (p *parser) readJSON(text *bufio.Reader, head []byte) error {
	if bytes.TrimSpace(head)[0] == '[' {
		return errors.New("the file is a JSON array, and import needs JSON Lines: one object on each line")
	}
	in := &tether{Reader: text}
	lines := bufio.NewReader(in)
	for number := 1; ; number, in.taken = number+1, 0 {
		line, err := lines.ReadBytes('\n')
		if err != nil && err != io.EOF {
			return fmt.Errorf("line %d: %w", number, err)
		}
		if line = bytes.TrimSpace(line); len(line) > 0 {
			if p.begin(); !p.end(number, p.convertJSON(line)) {
				return nil
			}
		}
		if err != nil {
			return p.Types.checkUsed()
		}
	}
}

// textOf returns a string's text, and any other value as it is written.
func textOf(v gjson.Result) string {
	if v.Type == gjson.String {
		return v.Str
	}
	return v.Raw
}

func (p *parser) convertJSON(line []byte) (err error) {
	if !json.Valid(line) {
		return fmt.Errorf("it is not one whole JSON object: %w", json.Unmarshal(line, new(json.RawMessage)))
	}
	object := gjson.ParseBytes(line)
	if !object.IsObject() {
		return errors.New("it is not a JSON object")
	}
	var (
		spelling   string
		key, cells gjson.Result
		count      int
		more       = make([]string, len(p.moreKeys))
	)
	for name, v := range object.ForEach {
		if count++; name.Str == p.Key || spelling == "" && strings.EqualFold(name.Str, p.Key) {
			spelling, key = name.Str, v
		} else if strings.EqualFold(name.Str, "cells") {
			cells = v
		}
		if i := indexOf(p.moreKeys, name.Str); i >= 0 && v.Type != gjson.Null {
			more[i] = textOf(v)
		}
	}
	if key.Type == gjson.Null {
		return nil // which has no key
	}
	if err := p.setKey(textOf(key), more...); err != nil {
		return err
	}
	if p.Key == "key" && count == 2 && cells.IsObject() { // as export writes it
		for name, v := range cells.ForEach {
			err = cmp.Or(err, p.addJSON(name.Str, v, v.IsArray()))
		}
		return err
	}
	folds := p.foldsCase(spelling)
	for name, v := range object.ForEach {
		if name.Str == spelling || indexOf(p.moreKeys, name.Str) >= 0 {
			continue
		} else if folds {
			name.Str = strings.ToLower(name.Str)
		}
		err = cmp.Or(err, p.addJSON(name.Str, v, false))
	}
	return err
}

func (p *parser) addJSON(name string, v gjson.Result, versions bool) error {
	c, err := p.column(name)
	if err != nil || v.Type == gjson.Null {
		return err
	} else if !versions {
		return p.add(c, hbase.Timestamp{}, textOf(v))
	}
	for _, version := range v.ForEach {
		stamp, err := parseStamp(textOf(version.Get("timestamp")))
		value := version.Get("value")
		if value.Type == gjson.Null {
			err = fmt.Errorf("a version of %.100q has no value", name)
		}
		if err = cmp.Or(err, p.add(c, stamp, textOf(value))); err != nil {
			return err
		}
	}
	return nil
}
