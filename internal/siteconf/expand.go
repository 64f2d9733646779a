package siteconf

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// maxExpansions is Hadoop's limit on substitutions in one value.
const maxExpansions = 20

// variable matches an innermost ${name}.
var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([^}$ ]+)\}`) })

// Get returns a property, trimmed and with its variables replaced, or "" if it is
// not set. A variable with no value is an error; Hadoop would leave its name in.
func (s *Site) Get(key string) (string, error) {
	value := s.values[key]
	for steps := 0; strings.Contains(value, "${"); steps++ {
		at := variable().FindStringSubmatchIndex(value)
		if at == nil {
			break
		}
		name := value[at[2]:at[3]]
		replacement, ok := s.variable(name)
		switch {
		case !ok:
			return "", fmt.Errorf("%s: ${%s} has no value", key, name)
		case steps == maxExpansions || len(value) > maxBytes:
			return "", fmt.Errorf("%s: more than %d substitutions; does it refer to itself?", key, maxExpansions)
		}
		value = value[:at[0]] + replacement + value[at[1]:]
	}
	return strings.TrimSpace(value), nil
}

func (s *Site) variable(name string) (string, bool) {
	env, isEnv := strings.CutPrefix(name, "env.")
	if !isEnv {
		value, ok := s.values[name]
		return value, ok
	}
	// ${env.X-d} is d if X is unset, and ${env.X:-d} also if it is empty.
	env, fallback, hasFallback := strings.Cut(env, "-")
	env, orEmpty := strings.CutSuffix(env, ":")
	value, set := os.LookupEnv(env)
	if hasFallback && (!set || orEmpty && value == "") {
		return fallback, true
	}
	return value, set
}

// ParseInt reads a number as Hadoop does: decimal, or hexadecimal after 0x.
func ParseInt(text string) (int64, error) {
	base := 10
	if strings.HasPrefix(strings.ToLower(strings.TrimPrefix(text, "-")), "0x") {
		base = 0
	}
	return strconv.ParseInt(text, base, 64)
}
