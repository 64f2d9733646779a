package kerberos

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"
)

// A layer makes and checks the wrap tokens of RFC 4121. A token's header is its id, its
// flags, a filler, a count of extra bytes, a rotation, and its number.
type layer struct {
	out, in *sealer
	// sealed means that tokens are encrypted, and not only signed.
	sealed   bool
	keyFlag  byte
	maxToken int

	next uint64
	seen window
}

const (
	headerSize = 16

	flagFromServer = 1
	flagSealed     = 2
	flagServerKey  = 4
)

var (
	errForged   = errors.New("a protected message fails its check")
	errReplayed = errors.New("a protected message has been seen before")
)

func newLayer(key types.EncryptionKey, keyFlag byte, ours uint64, theirs uint32) (*layer, error) {
	out, outErr := newSealer(key, keyusage.GSSAPI_INITIATOR_SEAL)
	in, inErr := newSealer(key, keyusage.GSSAPI_ACCEPTOR_SEAL)
	return &layer{out: out, in: in, keyFlag: keyFlag, next: ours, seen: window{next: theirs}}, errors.Join(outErr, inErr)
}

func (l *layer) flags() byte {
	if l.sealed {
		return l.keyFlag | flagSealed
	}
	return l.keyFlag
}

func (l *layer) MaxWrap() int {
	const overhead, least = 128, 1 << 10
	return max(l.maxToken-overhead, least)
}

func (l *layer) Wrap(dst, plain []byte) []byte {
	at := len(dst)
	dst = binary.BigEndian.AppendUint64(append(dst, 5, 4, l.flags(), 0xff, 0, 0, 0, 0), l.next)
	header := dst[at:]
	if l.next++; l.sealed {
		return l.out.seal(dst, plain, header)
	}
	sum := l.out.sign(plain, header)
	dst[at+5] = byte(len(sum))
	return append(append(dst, plain...), sum...)
}

func (l *layer) Unwrap(token []byte) (plain []byte, _ error) {
	if len(token) <= headerSize || [4]byte(token) != [4]byte{5, 4, l.flags() | flagFromServer, 0xff} {
		return nil, errForged
	}
	header, body := token[:headerSize], token[headerSize:]
	extra, rotation := int(binary.BigEndian.Uint16(header[4:])), int(binary.BigEndian.Uint16(header[6:]))%len(body)
	if rotation > 0 {
		body = slices.Concat(body[rotation:], body[:rotation])
	}
	if clear(header[6:8]); l.sealed {
		opened, ok := l.in.open(body)
		end := len(opened) - headerSize
		if !ok || end < extra || !bytes.Equal(opened[end:], header) {
			return nil, errForged
		}
		plain = opened[:end-extra]
	} else {
		end := len(body) - extra
		if clear(header[4:6]); end < 0 || !l.in.verify(body[:end], header, body[end:]) {
			return nil, errForged
		}
		plain = body[:end]
	}
	// Java counts in 32 bits.
	if !l.seen.add(binary.BigEndian.Uint32(header[12:])) {
		return nil, errReplayed
	}
	return plain, nil
}

// A window refuses a number that has come before. It allows gaps and a change of order,
// because some releases number their replies before they queue them. Each of those
// tokens holds whole replies, which name their calls.
type window struct {
	next uint32
	// missing[n%len] is set for the recent numbers below next that have yet to come.
	missing [1024]bool
}

func (w *window) add(n uint32) bool {
	const size = uint32(len(w.missing))
	if ahead := n - w.next; int32(ahead) >= 0 {
		for skipped := n - min(ahead, size); skipped != n; skipped++ {
			w.missing[skipped%size] = true
		}
		w.next = n + 1
	} else if w.next-n > size || !w.missing[n%size] {
		return false
	}
	w.missing[n%size] = false
	return true
}
