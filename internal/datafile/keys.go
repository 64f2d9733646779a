package datafile

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/remora-hbase/remora/rowkey"
)

// A part is one piece of a composite key, as package rowkey stores it.
type part struct {
	add  func(k rowkey.Key, text string) (rowkey.Key, error)
	read func(*rowkey.Reader) string
}

func timePart(add func(rowkey.Key, time.Time) rowkey.Key, read func(*rowkey.Reader) time.Time) part {
	return part{
		func(k rowkey.Key, text string) (rowkey.Key, error) {
			t, err := parseTime(strings.TrimSpace(text))
			if err != nil {
				err = fmt.Errorf("%.40q is not a time, such as %s", text, timeExample)
			}
			return add(k, t), err
		},
		func(r *rowkey.Reader) string { return read(r).Format(time.RFC3339Nano) },
	}
}

func numberPart[N uint32 | uint64 | int64](
	parse func(string) (N, error), add func(rowkey.Key, N) rowkey.Key, read func(*rowkey.Reader) N,
) part {
	return part{
		func(k rowkey.Key, text string) (rowkey.Key, error) {
			n, err := parse(strings.TrimSpace(text))
			if err != nil {
				err = fmt.Errorf("%.40q is not a whole number that fits type %T", text, n)
			}
			return add(k, n), err
		},
		func(r *rowkey.Reader) string { return fmt.Sprint(read(r)) },
	}
}

func parseInt64(text string) (int64, error)   { return strconv.ParseInt(text, 10, 64) }
func parseUint64(text string) (uint64, error) { return strconv.ParseUint(text, 10, 64) }

func parseUint32(text string) (uint32, error) {
	n, err := strconv.ParseUint(text, 10, 32)
	return uint32(n), err
}

const partNames = "text, uint32, uint64, int64, time or reverse-time"

var keyParts = map[string]part{
	"text":         {func(k rowkey.Key, text string) (rowkey.Key, error) { return k.Text(text), nil }, (*rowkey.Reader).Text},
	"uint32":       numberPart(parseUint32, rowkey.Key.Uint32, (*rowkey.Reader).Uint32),
	"uint64":       numberPart(parseUint64, rowkey.Key.Uint64, (*rowkey.Reader).Uint64),
	"int64":        numberPart(parseInt64, rowkey.Key.Int64, (*rowkey.Reader).Int64),
	"time":         timePart(rowkey.Key.Time, (*rowkey.Reader).Time),
	"reverse-time": timePart(rowkey.Key.ReverseTime, (*rowkey.Reader).ReverseTime),
}

// composite returns the type of a key whose parts are named as in text+reverse-time.
// Its text has a slash between the parts, and %2F and %25 within them.
func composite(name string) (*Type, error) {
	t := &Type{name: name}
	for word := range strings.SplitSeq(name, "+") {
		p, ok := keyParts[strings.TrimSpace(word)]
		if !ok {
			return nil, fmt.Errorf("part of a key is %s, and not %.40q", partNames, word)
		}
		t.parts = append(t.parts, p)
	}
	escaper := strings.NewReplacer("%", "%25", "/", "%2F")
	t.decode = func(b []byte) (string, error) {
		r, texts := rowkey.Read(string(b)), make([]string, len(t.parts))
		for i, p := range t.parts {
			texts[i] = escaper.Replace(p.read(r))
		}
		return strings.Join(texts, "/"), r.Err()
	}
	return t, nil
}

// EncodePrefix is Encode, but takes the leading parts of a composite key as well as all.
func (t *Type) EncodePrefix(text string) ([]byte, error) {
	if t.parts == nil {
		return t.Encode(text)
	}
	return t.encodeJoined(text, 1)
}

func (t *Type) encodeJoined(text string, least int) (_ []byte, err error) {
	texts := strings.SplitN(text, "/", len(t.parts))
	if len(texts) < least {
		return nil, fmt.Errorf("%.100q does not have the %d parts of %s, between slashes", text, least, t.name)
	}
	for i := range texts {
		if texts[i], err = url.PathUnescape(texts[i]); err != nil {
			return nil, fmt.Errorf("%.100q: a %% in part of a key is written %%25", text)
		}
	}
	return t.encodeParts(texts)
}

func (t *Type) encodeParts(texts []string) (_ []byte, err error) {
	key := rowkey.New()
	for i, text := range texts {
		if key, err = t.parts[i].add(key, text); err != nil {
			return nil, err
		}
	}
	return []byte(key.String()), nil
}
