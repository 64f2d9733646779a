// Package siteconf reads hbase-site.xml as Hadoop's Configuration does.
package siteconf

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Limits, far above any real configuration, that stop a loop of includes.
const (
	maxBytes = 16 << 20
	maxFiles = 100
)

// A Site is a set of properties.
type Site struct {
	// Path is the file that was loaded.
	Path string

	values map[string]string
	final  map[string]bool

	files, bytes int
}

// element is a configuration, a property, an include or a fallback.
type element struct {
	XMLName xml.Name

	Name      string `xml:"name"`
	Value     string `xml:"value"`
	Final     string `xml:"final"`
	NameAttr  string `xml:"name,attr"`
	ValueAttr string `xml:"value,attr"`
	FinalAttr string `xml:"final,attr"`

	Href     string    `xml:"href,attr"`
	Children []element `xml:",any"`
}

// Keys returns the keys that have a value, in order.
func (s *Site) Keys() []string { return slices.Sorted(maps.Keys(s.values)) }

// Find is Load of a path or, if that is empty, of HBASE_CONF_DIR. With neither, it returns
// a Site with no Path and no properties.
func Find(path string) (*Site, error) {
	if path != "" {
		return Load(path)
	}
	dir := os.Getenv("HBASE_CONF_DIR")
	if dir == "" {
		return new(Site), nil
	}
	site, err := Load(dir)
	if err != nil {
		return nil, fmt.Errorf("HBASE_CONF_DIR: %w", err)
	}
	return site, nil
}

// Load reads a file, or a folder's hbase-site.xml, and those that it includes.
func Load(path string) (*Site, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "hbase-site.xml")
	}
	s := &Site{Path: path, values: map[string]string{}, final: map[string]bool{}}
	text, err := s.read(path)
	if err != nil {
		return nil, err
	}
	return s, s.parse(path, text)
}

func (s *Site) read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxBytes+1))
	s.files, s.bytes = s.files+1, s.bytes+len(text)
	if err == nil && (s.files > maxFiles || s.bytes > maxBytes) {
		err = fmt.Errorf("%s: the configuration is past the limit of %d files or %d MiB; does a file include itself?", path, maxFiles, maxBytes>>20)
	}
	return text, err
}

func (s *Site) parse(path string, text []byte) error {
	d := xml.NewDecoder(bytes.NewReader(text))
	// Files that declare another encoding are nearly always plain ASCII. The
	// decoder still refuses text that is not UTF-8, and gives its line.
	d.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var root element
	switch err := d.Decode(&root); {
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%s: no <configuration> element", path)
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	case root.XMLName.Local != "configuration" && s.files == 1:
		return fmt.Errorf("%s: the top element is <%s>, not <configuration>", path, root.XMLName.Local)
	}
	return s.add(path, root)
}

func (s *Site) add(path string, e element) error {
	switch e.XMLName.Local {
	case "property":
		name, value := strings.TrimSpace(cmp.Or(e.Name, e.NameAttr)), cmp.Or(e.Value, e.ValueAttr)
		if !s.final[name] {
			if value != "" {
				s.values[name] = value
			}
			s.final[name] = strings.TrimSpace(cmp.Or(e.Final, e.FinalAttr)) == "true"
		}
	case "include":
		return s.include(path, e)
	case "configuration", "fallback":
		for _, child := range e.Children {
			if err := s.add(path, child); err != nil {
				return err
			}
		}
	default:
		// Hadoop would skip it, and with it a setting that was meant to apply.
		if e.Name != "" {
			return fmt.Errorf("%s: %s is in <%s>, not <property>", path, strings.TrimSpace(e.Name), e.XMLName.Local)
		}
	}
	return nil
}

func (s *Site) include(from string, e element) error {
	path := strings.TrimPrefix(strings.TrimPrefix(e.Href, "file:"), "//")
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(from), path)
	}
	text, err := s.read(path)
	if errors.Is(err, fs.ErrNotExist) {
		for _, child := range e.Children {
			if child.XMLName.Local == "fallback" {
				return s.add(from, child)
			}
		}
		return fmt.Errorf("%s: include: %w", from, err)
	} else if err != nil {
		return err
	}
	return s.parse(path, text)
}
