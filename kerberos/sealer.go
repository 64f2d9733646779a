package kerberos

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"hash"
	"slices"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/common"
	"github.com/jcmturner/gokrb5/v8/types"
)

// A sealer is the AES encryption and checksum of RFC 3962 and RFC 8009, for one key and
// usage. It derives its keys once and works in place, where gokrb5 derives them for each
// message and copies it several times. The tests hold it to gokrb5's results.
type sealer struct {
	block            cipher.Block
	encrypt, decrypt chainer
	// integrity goes with encryption, and checksum without. Both are cut to sumSize.
	integrity, checksum hash.Hash
	sumSize             int
	// signsCiphertext is RFC 8009's way. The older is to sign the plain text.
	signsCiphertext bool

	sum [64]byte
	pad [aes.BlockSize]byte
}

// A chainer is what package cipher returns for CBC.
type chainer interface {
	cipher.BlockMode
	SetIV([]byte)
}

var zeroBlock [aes.BlockSize]byte

func newSealer(key types.EncryptionKey, usage uint32) (*sealer, error) {
	kind, err := crypto.GetEtype(key.KeyType)
	if err != nil || !slices.Contains(anyAES, key.KeyType) {
		return nil, fmt.Errorf("the connection's key is of type %d, which is not AES", key.KeyType)
	}
	ke, keErr := kind.DeriveKey(key.KeyValue, common.GetUsageKe(usage))
	ki, kiErr := kind.DeriveKey(key.KeyValue, common.GetUsageKi(usage))
	kc, kcErr := kind.DeriveKey(key.KeyValue, common.GetUsageKc(usage))
	block, blockErr := aes.NewCipher(ke)
	if err := errors.Join(keErr, kiErr, kcErr, blockErr); err != nil {
		return nil, err
	}
	return &sealer{
		block: block, encrypt: cipher.NewCBCEncrypter(block, zeroBlock[:]).(chainer), decrypt: cipher.NewCBCDecrypter(block, zeroBlock[:]).(chainer),
		integrity: hmac.New(kind.GetHashFunc(), ki), checksum: hmac.New(kind.GetHashFunc(), kc),
		sumSize: kind.GetHMACBitLength() / 8, signsCiphertext: slices.Contains(aesSHA2, key.KeyType),
	}, nil
}

// mac's result is valid until the next.
func (s *sealer) mac(h hash.Hash, first, second []byte) []byte {
	h.Reset()
	h.Write(first)
	h.Write(second)
	return h.Sum(s.sum[:0])[:s.sumSize]
}

func (s *sealer) sign(plain, header []byte) []byte { return s.mac(s.checksum, plain, header) }

func (s *sealer) verify(plain, header, sum []byte) bool {
	return hmac.Equal(s.sign(plain, header), sum)
}

// seal appends the encryption of a random block, plain and a header, and then its sum.
func (s *sealer) seal(dst, plain, header []byte) []byte {
	const size = aes.BlockSize
	at := len(dst)
	dst = append(append(append(dst, zeroBlock[:]...), plain...), header...)
	_, _ = rand.Read(dst[at : at+size]) // it never fails
	var sum []byte
	if !s.signsCiphertext {
		sum = s.mac(s.integrity, nil, dst[at:])
	}
	// Ciphertext stealing is CBC over padded text, with the last two blocks swapped and
	// the padding's length cut off.
	end := len(dst)
	dst = append(dst, zeroBlock[:-(end-at)&(size-1)]...)
	s.encrypt.SetIV(zeroBlock[:])
	s.encrypt.CryptBlocks(dst[at:], dst[at:])
	a, b := (*[size]byte)(dst[len(dst)-2*size:]), (*[size]byte)(dst[len(dst)-size:])
	*a, *b = *b, *a
	if dst = dst[:end]; s.signsCiphertext {
		sum = s.mac(s.integrity, zeroBlock[:], dst[at:])
	}
	return append(dst, sum...)
}

// open undoes seal in place.
func (s *sealer) open(sealed []byte) (plain []byte, ok bool) {
	const size = aes.BlockSize
	end := len(sealed) - s.sumSize
	if end < 2*size {
		return nil, false
	}
	text, sum := sealed[:end], sealed[end:]
	if s.signsCiphertext && !hmac.Equal(s.mac(s.integrity, zeroBlock[:], text), sum) {
		return nil, false
	}
	whole := (end - 1) &^ (size - 1)
	swapped, tail := text[whole-size:whole], text[whole:]
	s.block.Decrypt(s.pad[:], swapped)
	copy(swapped[copy(swapped, tail):], s.pad[len(tail):])
	subtle.XORBytes(tail, tail, s.pad[:len(tail)])
	s.decrypt.SetIV(zeroBlock[:])
	s.decrypt.CryptBlocks(text[:whole], text[:whole])
	return text[size:], s.signsCiphertext || hmac.Equal(s.mac(s.integrity, nil, text), sum)
}
