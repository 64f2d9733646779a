package kerberos

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/hbase"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func keyOf(cipher int32) types.EncryptionKey {
	return types.EncryptionKey{KeyType: cipher, KeyValue: []byte("0123456789abcdefghijklmnopqrstuv")[:32-cipher%2*16]}
}

func TestSealerAgreesWithGokrb5(t *testing.T) {
	const usage = keyusage.GSSAPI_INITIATOR_SEAL
	header := []byte("a header of 16 B")
	for _, cipher := range anyAES {
		key := keyOf(cipher)
		s, err := newSealer(key, usage)
		must(t, err)
		theirs, err := crypto.GetEtype(cipher)
		must(t, err)
		for size := range 50 {
			plain := bytes.Repeat([]byte("xyz"), size)[:size]
			whole := slices.Concat(plain, header)
			opened, err := theirs.DecryptMessage(key.KeyValue, s.seal([]byte("kept"), plain, header)[4:], usage)
			_, sealed, sealErr := theirs.EncryptMessage(key.KeyValue, slices.Clone(whole), usage)
			must(t, errors.Join(err, sealErr))
			if ours, ok := s.open(sealed); !ok || !bytes.Equal(ours, whole) || !bytes.Equal(opened, whole) ||
				!theirs.VerifyChecksum(key.KeyValue, whole, s.sign(plain, header), usage) {
				t.Fatalf("cipher %d differs at %d bytes", cipher, size)
			}
		}
	}
}

// ends returns a client's layer, and a function that makes the server's tokens.
func ends(t testing.TB, sealed bool) (*layer, func(plain string) []byte) {
	t.Helper()
	const first = 1<<32 - 2
	client, err := newLayer(keyOf(anyAES[0]), 0, 0, first)
	server, serverErr := newLayer(keyOf(anyAES[0]), flagFromServer, first, 0)
	must(t, errors.Join(err, serverErr))
	client.sealed, server.sealed, server.out = sealed, sealed, server.in
	return client, func(plain string) []byte { return server.Wrap(nil, []byte(plain)) }
}

func TestChangedOrRepeatedTokensAreRefused(t *testing.T) {
	for _, sealed := range []bool{false, true} {
		client, send := ends(t, sealed)
		tokens := [][]byte{send("zero."), send("one"), send("two"), send("three")}
		if bytes.Contains(tokens[3], []byte("three")) == sealed {
			t.Errorf("sealed %t: the token is %q", sealed, tokens[3])
		}
		for i := range tokens[0] {
			changed := slices.Clone(tokens[0])
			changed[i] ^= 1 // which at byte 6 rotates by 256, so the text's length must not divide that
			for _, token := range [][]byte{changed, slices.Clone(tokens[0][:i])} {
				if _, err := client.Unwrap(token); !errors.Is(err, errForged) {
					t.Fatalf("sealed %t: changed or cut at byte %d, got %v", sealed, i, err)
				}
			}
		}
		if _, err := client.Unwrap(client.Wrap(nil, []byte("ours"))); !errors.Is(err, errForged) {
			t.Errorf("sealed %t: the client's own token gave %v", sealed, err)
		}
		// A sender can rotate all that follows the header.
		end := len(tokens[2]) - 5
		tokens[2] = slices.Concat(tokens[2][:headerSize], tokens[2][end:], tokens[2][headerSize:end])
		binary.BigEndian.PutUint16(tokens[2][6:], 5)
		var got string
		for _, i := range []int{0, 3, 1, 1, 0, 2, 3} {
			plain, err := client.Unwrap(slices.Clone(tokens[i]))
			got += fmt.Sprintf("%s%t ", plain, errors.Is(err, errReplayed))
		}
		if want := "zero.false threefalse onefalse true true twofalse true "; got != want {
			t.Errorf("sealed %t: got %q, want %q", sealed, got, want)
		}
	}
}

func FuzzUnwrap(f *testing.F) {
	for _, sealed := range []bool{false, true} {
		_, send := ends(f, sealed)
		f.Add(send("plain"), sealed)
	}
	f.Fuzz(func(t *testing.T, token []byte, sealed bool) {
		client, _ := ends(t, sealed)
		if plain, err := client.Unwrap(slices.Clone(token)); err == nil && string(plain) != "plain" {
			t.Fatalf("%q gave %q", token, plain)
		}
	})
}

func TestProtectionIsNeverWeakened(t *testing.T) {
	const a, i, p = remora.Authentication, remora.Integrity, remora.Privacy
	for _, c := range []struct {
		wanted []remora.Protection
		offer  byte
		want   remora.Protection
	}{
		{nil, 7, a}, {nil, 4, p}, {[]remora.Protection{p, a}, 7, p}, {[]remora.Protection{p, a}, 3, a}, {[]remora.Protection{i}, 5, p},
		{[]remora.Protection{p}, 3, 0}, {[]remora.Protection{p, i}, 1, 0}, {nil, 0, 0},
	} {
		if got, err := choose(c.wanted, c.offer); got != c.want || errors.Is(err, hbase.ErrProtection) != (c.want == 0) {
			t.Errorf("wanting %v of offer %03b gave %v and %v", c.wanted, c.offer, got, err)
		}
	}
}

func BenchmarkWrap(b *testing.B) {
	for _, size := range []int{100, 64 << 10} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			client, _ := ends(b, true)
			plain, token := make([]byte, size), []byte(nil)
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				token = client.Wrap(token[:0], plain)
			}
		})
	}
}
