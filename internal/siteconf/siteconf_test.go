package siteconf

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func property(name, value string) string {
	return "<property><name>" + name + "</name><value>" + value + "</value></property>"
}

func configuration(body string) string {
	return `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + body + "</configuration>"
}

// valueOfK loads a site whose folder also holds other.xml, and reads the key k.
func valueOfK(t *testing.T, site string) (string, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"site.xml": site, "other.xml": configuration(property("k", "included"))} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s, err := Load(filepath.Join(dir, "site.xml"))
	if err != nil {
		return "", err
	}
	return s.Get("k")
}

func TestValues(t *testing.T) {
	t.Setenv("SITE_SET", "env")
	t.Setenv("SITE_EMPTY", "")
	const final = "<property><name>k</name><value>final</value><final>true</final></property>"
	for site, want := range map[string]string{
		configuration(property("\n k ", "\r\n a &amp; b ")):                                                                               "a & b",
		configuration(property("k", "1") + property("k", "2") + property("k", "")):                                                        "2",
		configuration(final + property("k", "later")):                                                                                     "final",
		configuration(`<property name="k" value="short"/>`):                                                                               "short",
		configuration(configuration(property("k", "<![CDATA[nested]]>"))):                                                                 "nested",
		configuration(property("k", "first") + `<xi:include href="other.xml"/>`):                                                          "included",
		configuration(`<xi:include href="other.xml"/>` + property("k", "last")):                                                           "last",
		configuration(`<xi:include href="no"><xi:fallback>` + final + `</xi:fallback></xi:include>`):                                      "final",
		configuration(property("k", "${a}${b${a}}") + property("a", "1") + property("b1", "2")):                                           "12",
		configuration(property("k", "${env.SITE_SET} ${env.SITE_EMPTY:-d} ${env.SITE_EMPTY-e}${env.SITE_NO-f}")):                          "env d f",
		"\uFEFF" + `<?xml version="1.0" encoding="ISO-8859-1"?><?xml-stylesheet href="x"?><!-- é -->` + configuration(property("k", "v")): "v",
	} {
		if got, err := valueOfK(t, site); got != want || err != nil {
			t.Errorf("%s gave %q, %v; want %q", site, got, err, want)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for site, says := range map[string]string{
		"":                            "no <configuration>",
		"k=v":                         "no <configuration>",
		"<project/>":                  "<project>",
		"<configuration>\n<property>": "line 2",
		configuration(`<Property><name>k</name></Property>`): "k is in <Property>",
		configuration(`<xi:include href="no.xml"/>`):         "no.xml",
		configuration(`<xi:include href="site.xml"/>`):       "include itself",
		configuration(property("k", "${k}${k}")):             "refer to itself",
		configuration(property("k", "${unset}")):             "${unset} has no value",
		configuration(strings.Repeat(" ", maxBytes)):         "16 MiB",
		strings.Repeat("<configuration>", 100000):            "depth",
	} {
		if _, err := valueOfK(t, site); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%.100s gave %v, want it to say %q", site, err, says)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(configuration(property("k", "${a} ${env.X:-d}") + `<property name="a" value="1" final="true"/>`))
	f.Fuzz(func(t *testing.T, text string) {
		// An include would read whatever file the fuzzer named.
		text = strings.ReplaceAll(text, "include", "")
		s := &Site{values: map[string]string{}, final: map[string]bool{}, files: 1}
		if s.parse("site.xml", []byte(text)) != nil {
			return
		}
		if value, err := s.Get("k"); err == nil && variable().MatchString(value) {
			t.Fatalf("%q was left unexpanded", value)
		}
	})
}
