package jbytes_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/remora-hbase/remora/jbytes"
)

func Example() {
	price, _ := jbytes.ParseDecimal("-1.50")
	encoded, _ := price.MarshalBinary()
	_, err := jbytes.ToInt64(jbytes.Int32(7))
	fmt.Printf("%x %x %t\n", jbytes.Int32(-2), encoded, errors.Is(err, jbytes.ErrWidth))
	// Output: fffffffe 00000002ff6a true
}

func FuzzDecimalText(f *testing.F) {
	for _, text := range []string{"0", "-1.50", "2E+3", ".5e-7", "1e2147483648", "+1.", "1e", "--1", "0x10", "1_0"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := jbytes.ParseDecimal(text); err == nil {
			if again, err := jbytes.ParseDecimal(d.String()); err != nil || again.Scale != d.Scale || again.Cmp(d) != 0 {
				t.Fatalf("%s came back as %v, %v", d, again, err)
			}
		}
	})
}

func FuzzDecimalBinary(f *testing.F) {
	for _, b := range []string{"", "\x00\x00\x00\x02\xff\x6a", "\x80\x00\x00\x00\x00\x80", "\x00\x00\x00\x00\x00\x00\x01"} {
		f.Add([]byte(b))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		var d, again jbytes.Decimal
		if d.UnmarshalBinary(b) != nil {
			return
		}
		shortest, _ := d.MarshalBinary()
		if err := again.UnmarshalBinary(shortest); err != nil || again.Cmp(d) != 0 || !bytes.HasSuffix(b[4:], shortest[4:]) {
			t.Fatalf("%x came back as %x, %v", b, shortest, err)
		}
	})
}
