package kerberos

import (
	"encoding/asn1"
	"errors"
	"strings"
	"testing"

	krbasn1 "github.com/jcmturner/gofork/encoding/asn1"
	"github.com/jcmturner/gokrb5/v8/asn1tools"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/iana"
	"github.com/jcmturner/gokrb5/v8/iana/asnAppTag"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/iana/msgtype"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// answer is the reply of a server that has a key.
func answer(t testing.TB, key types.EncryptionKey, part messages.EncAPRepPart) []byte {
	t.Helper()
	plain, plainErr := krbasn1.Marshal(part)
	sealed, sealErr := crypto.GetEncryptedData(asn1tools.AddASNAppTag(plain, asnAppTag.EncAPRepPart), key, keyusage.AP_REP_ENCPART, 0)
	reply, replyErr := krbasn1.Marshal(messages.APRep{PVNO: iana.PVNO, MsgType: msgtype.KRB_AP_REP, EncPart: sealed})
	token, err := asn1.Marshal(asn1.RawValue{
		Class: asn1.ClassApplication, IsCompound: true, Bytes: append([]byte(mechanism+"\x02\x00"), asn1tools.AddASNAppTag(reply, asnAppTag.APREP)...),
	})
	must(t, errors.Join(plainErr, sealErr, replyErr, err))
	return token
}

func presented(t testing.TB) (*ticket, types.Authenticator) {
	t.Helper()
	held := &ticket{SName: principal{name: "hbase/h"}.wire(), key: keyOf(anyAES[0])}
	proof, _, err := firstToken(principal{"user", "R"}, held)
	must(t, err)
	return held, proof
}

func TestServerMustProveItself(t *testing.T) {
	held, proof := presented(t)
	echo := messages.EncAPRepPart{CTime: proof.CTime, Cusec: proof.Cusec}
	_, err := establish(answer(t, held.key, echo), held, proof)
	must(t, err)
	for says, token := range map[string][]byte{
		"another key":          answer(t, types.EncryptionKey{KeyType: held.key.KeyType, KeyValue: make([]byte, 32)}, echo),
		"another login":        answer(t, held.key, messages.EncAPRepPart{CTime: proof.CTime, Cusec: proof.Cusec + 1}),
		"not a Kerberos reply": nil,
	} {
		if _, err := establish(token, held, proof); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want it to say %q", err, says)
		}
	}
}

func FuzzEstablish(f *testing.F) {
	held, proof := presented(f)
	f.Add(answer(f, held.key, messages.EncAPRepPart{CTime: proof.CTime.AddDate(-1, 0, 0)}))
	f.Fuzz(func(t *testing.T, token []byte) {
		if _, err := establish(token, held, proof); err == nil {
			t.Fatalf("%q was taken for a proof", token)
		}
	})
}
