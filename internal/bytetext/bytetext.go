// Package bytetext writes any bytes as text that is safe to print and pastes back
// unchanged: printable UTF-8 stands as it is, and every other byte, the backslash
// included, is \xNN.
package bytetext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"
)

// Append appends the text form of s.
func Append(b []byte, s string) []byte { return appendEscaped(b, s, `\x5C`) }

// AppendBytes is Append for a byte slice.
func AppendBytes(b, value []byte) []byte {
	return Append(b, unsafe.String(unsafe.SliceData(value), len(value)))
}

// Escape returns the text form of s.
func Escape(s string) string { return string(Append(nil, s)) }

// Printable makes a message safe for a terminal. It leaves backslashes alone, so
// it does not paste back.
func Printable(s string) string { return string(appendEscaped(nil, s, `\`)) }

func appendEscaped(b []byte, s, backslash string) []byte {
	for len(s) > 0 {
		plain := 0
		for plain < len(s) && ' ' <= s[plain] && s[plain] <= '~' && s[plain] != '\\' {
			plain++
		}
		if b, s = append(b, s[:plain]...), s[plain:]; s == "" {
			break
		}
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\\':
			b = append(b, backslash...)
		case size > 1 && unicode.IsPrint(r):
			b = append(b, s[:size]...)
		default:
			b, size = AppendHex(b, s[0]), 1
		}
		s = s[size:]
	}
	return b
}

// AppendHex appends one byte as \xNN.
func AppendHex(b []byte, c byte) []byte {
	const digits = "0123456789ABCDEF"
	return append(b, '\\', 'x', digits[c>>4], digits[c&15])
}

// ForSpreadsheet escapes the first character of escaped text that a spreadsheet
// would run as a formula. Where a comma is the decimal point, a spreadsheet begins a
// new cell at each semicolon, so what follows one is treated in the same way.
func ForSpreadsheet(text string) string {
	if strings.IndexByte(text, ';') < 0 {
		defused := defuse(text, " ")
		if number := strings.TrimLeft(text, " "); len(defused) > len(text) && strings.Trim(number, "+-.eE0123456789") == "" {
			if _, err := strconv.ParseFloat(number, 64); err == nil {
				return text
			}
		}
		return defused
	}
	cells := strings.Split(text, ";")
	for i, cell := range cells {
		cells[i] = defuse(cell, ` "`)
	}
	return strings.Join(cells, ";")
}

// defuse looks past the characters that a spreadsheet may drop from a cell's start.
func defuse(text, dropped string) string {
	trimmed := strings.TrimLeft(text, dropped)
	switch first, size := utf8.DecodeRuneInString(trimmed); first {
	case '=', '+', '-', '@', '＝', '＋', '－', '＠': // Chinese and Japanese editions take the wide forms too
		b := []byte(text[:len(text)-len(trimmed)])
		for i := range size {
			b = AppendHex(b, trimmed[i])
		}
		return string(b) + trimmed[size:]
	}
	return text
}

// Parse returns the bytes that text stands for. A backslash that is not followed
// by x is itself.
func Parse(text string) (string, error) {
	var b []byte
	for rest := text; ; {
		before, after, found := strings.Cut(rest, `\x`)
		if b = append(b, before...); !found {
			return string(b), nil
		}
		c, err := strconv.ParseUint(after[:min(len(after), 2)], 16, 8)
		if err != nil || len(after) < 2 {
			return "", fmt.Errorf(`\x at position %d is not followed by two hex digits; a backslash is \x5C`, len(text)-len(after)-1)
		}
		b, rest = append(b, byte(c)), after[2:]
	}
}
