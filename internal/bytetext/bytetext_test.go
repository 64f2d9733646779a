package bytetext

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestEscape(t *testing.T) {
	for raw, want := range map[string]string{
		"plain text": "plain text", "张三é": "张三é", `a\b`: `a\x5Cb`, "\x00\t\n\x1b\x7f": `\x00\x09\x0A\x1B\x7F`,
		"\xff\xe5\xbc": `\xFF\xE5\xBC`, "\u009b\u202e": `\xC2\x9B\xE2\x80\xAE`,
	} {
		if got := Escape(raw); got != want {
			t.Errorf("%q became %s, want %s", raw, got, want)
		}
	}
}

func TestParse(t *testing.T) {
	if got, err := Parse(`C:\dir\xfF\x41\`); err != nil || got != "C:\\dir\xffA\\" {
		t.Errorf("got %q, %v", got, err)
	}
	for _, text := range []string{`ab\x`, `ab\x4`, `ab\xZZ`, `ab\x+1`} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), "position 3") {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestForSpreadsheet(t *testing.T) {
	for text, want := range map[string]string{
		"": "", "a=b": "a=b", "-1.5e3": "-1.5e3", "+7": "+7", "=1": `\x3D1`, "-1+1": `\x2D1+1`,
		"@SUM(A1)": `\x40SUM(A1)`, "+Inf": `\x2BInf`, "-": `\x2D`, " =1": ` \x3D1`,
		"a;b": "a;b", "a;=1": `a;\x3D1`, `-5;"@x`: `\x2D5;"\x40x`, "＝1": `\xEF\xBC\x9D1`,
	} {
		if got := ForSpreadsheet(text); got != want {
			t.Errorf("%q became %s, want %s", text, got, want)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("=a\\x41\xff张\u202e")
	f.Fuzz(func(t *testing.T, raw string) {
		_, _ = Parse(raw) // must not panic
		text := ForSpreadsheet(Escape(raw))
		back, err := Parse(text)
		if err != nil || back != raw || !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("%q became %q and then %q, %v", raw, text, back, err)
		}
	})
}
