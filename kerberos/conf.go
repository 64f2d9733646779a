package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
)

// A conf is krb5.conf: the values under each path, such as "realms/EXAMPLE.COM/kdc".
//
// The reader in gokrb5 knows no includes, and fails on lines that Red Hat's own file has.
type conf struct {
	path   string
	values map[string][]string
	files  int
}

// maxConfFiles stops a loop of includes.
const maxConfFiles = 100

// loadConf reads a list of files, of which the first outranks the rest. With none named,
// there need be none, since DNS can name the KDCs.
func loadConf(paths string) (*conf, error) {
	paths = cmp.Or(paths, os.Getenv("KRB5_CONFIG"))
	c := &conf{path: cmp.Or(paths, "/etc/krb5.conf"), values: map[string][]string{}}
	var missing error
	for _, path := range filepath.SplitList(c.path) {
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			missing = err
		} else if err := c.read(path); err != nil {
			return nil, err
		}
	}
	if c.files == 0 && paths != "" {
		return nil, fmt.Errorf("krb5_conf or KRB5_CONFIG: %w", missing)
	}
	return c, nil
}

func (c *conf) read(path string) error {
	if c.files++; c.files > maxConfFiles {
		return fmt.Errorf("%s: more than %d files are included; does one include itself?", path, maxConfFiles)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return c.parse(path, string(text), c.include)
}

// includable matches the files of a folder that MIT Kerberos reads.
var includable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w-]+|[^.].*\.conf)$`) })

func (c *conf) include(directive, path string) error {
	if directive == "include" {
		return c.read(path)
	}
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) { // a host's file is often mounted alone in a container
		return nil
	}
	for _, entry := range entries {
		if err == nil && !entry.IsDir() && includable().MatchString(entry.Name()) {
			err = c.read(filepath.Join(path, entry.Name()))
		}
	}
	return err
}

func (c *conf) parse(path, text string, include func(directive, path string) error) error {
	const maxDepth = 16
	var within []string
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		line = strings.TrimSpace(line)
		key, value, isRelation := strings.Cut(line, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		words := strings.Fields(line)
		switch {
		case line == "" || line == "{" || line[0] == '#' || line[0] == ';':
		case (words[0] == "include" || words[0] == "includedir") && len(words) > 1 && words[1] != "=":
			if err := include(words[0], strings.TrimSpace(line[len(words[0]):])); err != nil {
				return fmt.Errorf("%s, line %d: %w", path, i+1, err)
			}
		case line[0] == '[' && strings.Contains(line, "]"):
			within = []string{strings.ToLower(strings.TrimSpace(line[1:strings.IndexByte(line, ']')]))}
		case within == nil: // both MIT and Java pass over text before the first section
		case line[0] == '}' && len(within) > 1:
			within = within[:len(within)-1]
		case !isRelation || len(within) == maxDepth:
			return fmt.Errorf("%s, line %d: it is not [section], name = value, or a brace that matches", path, i+1)
		case strings.HasPrefix(value, "{") || value == "" && len(within) == 1 && within[0] == "realms":
			within = append(within, key)
		default:
			name := strings.Join(within, "/") + "/" + strings.ToLower(key)
			c.values[name] = append(c.values[name], plainValue(value))
		}
	}
	return nil
}

// plainValue removes quotes, or a comment.
func plainValue(value string) string {
	if quoted, ok := strings.CutPrefix(value, `"`); ok {
		value, _, _ = strings.Cut(quoted, `"`)
		return value
	}
	value, _, _ = strings.Cut(strings.ReplaceAll(value, "\t", " "), " #")
	return strings.TrimSpace(value)
}

// get returns the first value of a key of [libdefaults].
func (c *conf) get(key string) string { return cmp.Or(c.values["libdefaults/"+key]...) }

func (c *conf) is(key string, byDefault bool) bool {
	if value := strings.ToLower(c.get(key)); value != "" {
		return slices.Contains([]string{"y", "yes", "true", "t", "1", "on"}, value)
	}
	return byDefault
}

// realmOf returns the realm that [domain_realm] gives a host, or "".
func (c *conf) realmOf(host string) string {
	for name := host; name != ""; {
		_, parent, _ := strings.Cut(name, ".")
		if realm := cmp.Or(slices.Concat(c.values["domain_realm/"+name], c.values["domain_realm/."+parent])...); realm != "" {
			return realm
		}
		name = parent
	}
	return ""
}

var (
	aesSHA1 = []int32{etypeID.AES256_CTS_HMAC_SHA1_96, etypeID.AES128_CTS_HMAC_SHA1_96}
	aesSHA2 = []int32{etypeID.AES256_CTS_HMAC_SHA384_192, etypeID.AES128_CTS_HMAC_SHA256_128}
	anyAES  = slices.Concat(aesSHA1, aesSHA2)
)

// ciphers returns the encryption types to ask for, the best first. The key names the
// list for one kind of request.
func (c *conf) ciphers(key string) (types []int32) {
	usual := anyAES
	if c.is("allow_weak_crypto", false) || c.is("allow_rc4", false) {
		usual = append(slices.Clone(usual), etypeID.RC4_HMAC)
	}
	families := map[string][]int32{"default": usual, "aes": anyAES, "aes-sha1": aesSHA1, "aes-sha2": aesSHA2, "rc4": {etypeID.RC4_HMAC}}
	for _, word := range fields(strings.ToLower(cmp.Or(c.get(key), c.get("permitted_enctypes"), "default"))) {
		name := strings.TrimLeft(word, "+-")
		for _, id := range append(slices.Clone(families[name]), etypeID.EtypeSupported(name)) {
			if word[0] == '-' {
				types = slices.DeleteFunc(types, func(t int32) bool { return t == id })
			} else if id != 0 && !slices.Contains(types, id) {
				types = append(types, id)
			}
		}
	}
	return types
}

func fields(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}
