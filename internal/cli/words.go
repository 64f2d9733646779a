package cli

import (
	"fmt"
	"strings"
)

// splitWords cuts a line of the shell into arguments. Quotes work as in sh. Outside
// single quotes, a backslash escapes a quote, a space or a semicolon and is otherwise itself, so that
// \xNN reaches the command. Nothing is expanded. A last semicolon, which psql's users
// will type, is dropped.
//
// It also returns where the last word begins, which is the end of a line that ends
// between words. With an error, the words are as if the open quote were closed.
func splitWords(line string) (words []string, last int, err error) {
	var (
		word  []byte
		quote byte
	)
	last = -1
	end := len(strings.TrimRight(line, " \t"))
	for i := 0; i < len(line); i++ {
		c := line[i]
		if quote == 0 && (c == ' ' || c == '\t' || c == ';' && i == end-1) {
			if last >= 0 {
				words, word, last = append(words, string(word)), word[:0], -1
			}
			continue
		}
		if last < 0 {
			last = i
		}
		switch {
		case c == quote && quote != 0:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == '\\' && i+1 < len(line) && (quote == 0 && strings.IndexByte(`"' ;`, line[i+1]) >= 0 || quote == '"' && line[i+1] == '"'):
			i++
			word = append(word, line[i])
		default:
			word = append(word, c)
		}
	}
	if quote != 0 {
		err = fmt.Errorf(`a %c is left open; one that is data is written \x%02X`, quote, quote)
	}
	if last < 0 {
		return words, len(line), err
	}
	return append(words, string(word)), last, err
}
