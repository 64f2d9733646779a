package kerberos

// These exchanges use gokrb5's messages and ciphers, and not its client. That cannot be
// cancelled, keeps goroutines of its own, and turns a KDC's reasons into text.

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/iana"
	"github.com/jcmturner/gokrb5/v8/iana/errorcode"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/iana/msgtype"
	"github.com/jcmturner/gokrb5/v8/iana/patype"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// A ticket's times are by this machine's clock.
type ticket struct {
	messages.Ticket
	key        types.EncryptionKey
	start, end time.Time
	// renewable means that the KDC would extend it.
	renewable bool
}

func (t *ticket) life() time.Duration { return t.end.Sub(t.start) }

// usable leaves time for the ticket to reach a server.
func (t *ticket) usable() bool {
	return t != nil && time.Until(t.end) > min(t.life()/10, time.Minute)
}

// due reports whether it is time for the next one.
func (t *ticket) due() bool { return time.Until(t.end) < t.life()/3 }

const (
	// askedLife is above what KDCs allow by default. Each grants the most that it does.
	askedLife = 24 * time.Hour
	// allowedSkew is every implementation's default.
	allowedSkew = 5 * time.Minute
)

func newRequest(kind int, client, service principal, ciphers []int32) messages.KDCReqFields {
	var nonce [4]byte
	_, _ = rand.Read(nonce[:]) // it never fails
	return messages.KDCReqFields{PVNO: iana.PVNO, MsgType: kind, ReqBody: messages.KDCReqBody{
		KDCOptions: types.NewKrbFlags(), CName: client.wire(), Realm: service.realm, SName: service.wire(),
		Till: time.Now().UTC().Add(askedLife), Nonce: int(binary.BigEndian.Uint32(nonce[:]) >> 1), EType: ciphers,
	}}
}

// open decrypts a KDC's reply with whichever key fits.
func open(reply *messages.KDCRepFields, request *messages.KDCReqFields, usage uint32, keys ...types.EncryptionKey) (*ticket, error) {
	var part messages.EncKDCRepPart
	if !slices.ContainsFunc(keys, func(key types.EncryptionKey) bool {
		return guarded(func() error {
			plain, err := crypto.DecryptEncPart(reply.EncPart, key, usage)
			if err == nil {
				err = part.Unmarshal(plain)
			}
			return err
		}) == nil
	}) {
		return nil, errWrongKey
	}
	if part.Nonce != request.ReqBody.Nonce || !part.SName.Equal(reply.Ticket.SName) || len(part.SName.NameString) == 0 {
		return nil, errors.New("the KDC's reply is for another request")
	}
	issued := part.AuthTime
	if part.StartTime.After(issued) {
		issued = part.StartTime
	}
	now := time.Now().Round(0) // by the wall clock, which runs on while a machine sleeps
	return &ticket{
		Ticket: reply.Ticket, key: part.Key, start: now, end: now.Add(part.EndTime.Sub(issued) - time.Second), // the KDC rounds
		renewable: part.RenewTill.After(part.EndTime),
	}, nil
}

// A keySource returns the client's keys of one type, the newest first. The hints are the
// KDC's, on how to make one from a password.
type keySource func(cipher int32, hints types.PADataSequence) []types.EncryptionKey

// logIn gets a ticket-granting ticket.
func (c *conf) logIn(ctx context.Context, client principal, ciphers []int32, keys keySource) (*ticket, error) {
	request := messages.ASReq{KDCReqFields: newRequest(msgtype.KRB_AS_REQ, client, granter(client.realm, client.realm), ciphers)}
	var (
		reply messages.ASRep
		hints types.PADataSequence
	)
	err := c.call(ctx, client.realm, request.Marshal, reply.Unmarshal)
	if refusal, ok := errors.AsType[messages.KRBError](err); ok && refusal.ErrorCode == errorcode.KDC_ERR_PREAUTH_REQUIRED {
		if err = guarded(func() error { return hints.Unmarshal(refusal.EData) }); err == nil {
			request.PAData, err = proveKey(keys(hintedCipher(hints, ciphers[0]), hints))
		}
		if err == nil {
			err = c.call(ctx, client.realm, request.Marshal, reply.Unmarshal)
		}
	}
	if err != nil {
		return nil, err
	}
	return open(&reply.KDCRepFields, &request.KDCReqFields, keyusage.AS_REP_ENCPART, keys(reply.EncPart.EType, append(hints, reply.PAData...))...)
}

func hintedCipher(hints types.PADataSequence, otherwise int32) int32 {
	for _, hint := range hints {
		if info, err := hint.GetETypeInfo2(); err == nil && len(info) > 0 {
			return info[0].EType
		}
	}
	return otherwise
}

// proveKey encrypts the time.
func proveKey(keys []types.EncryptionKey) (types.PADataSequence, error) {
	if len(keys) == 0 {
		return nil, errWrongKey
	}
	now, err := types.GetPAEncTSEncAsnMarshalled()
	if err != nil {
		return nil, err
	}
	sealed, err := crypto.GetEncryptedData(now, keys[0], keyusage.AS_REQ_PA_ENC_TIMESTAMP, 0)
	if err != nil {
		return nil, err
	}
	proof, err := sealed.Marshal()
	return types.PADataSequence{{PADataType: patype.PA_ENC_TIMESTAMP, PADataValue: proof}}, err
}

// grant asks one KDC for a ticket, or to renew tgt itself.
func (c *conf) grant(ctx context.Context, client principal, tgt *ticket, service principal, renew bool) (*ticket, error) {
	request := messages.TGSReq{KDCReqFields: newRequest(msgtype.KRB_TGS_REQ, client, service, c.ciphers("default_tgs_enctypes"))}
	if renew {
		types.SetFlags(&request.ReqBody.KDCOptions, []int{flags.Renew, flags.Renewable})
	}
	var reply messages.TGSRep
	if err := c.call(ctx, service.realm, func() ([]byte, error) {
		proof, err := proveTicket(client, tgt, &request.ReqBody)
		if request.PAData = (types.PADataSequence{{PADataType: patype.PA_TGS_REQ, PADataValue: proof}}); err != nil {
			return nil, err
		}
		return request.Marshal()
	}, reply.Unmarshal); err != nil {
		return nil, err
	}
	return open(&reply.KDCRepFields, &request.KDCReqFields, keyusage.TGS_REP_ENCPART_SESSION_KEY, tgt.key)
}

// proveTicket signs a request with the key of a ticket-granting ticket.
func proveTicket(client principal, tgt *ticket, body *messages.KDCReqBody) ([]byte, error) {
	signed, bodyErr := body.Marshal()
	cipher, cipherErr := crypto.GetEtype(tgt.key.KeyType)
	proof, proofErr := types.NewAuthenticator(client.realm, client.wire())
	err := errors.Join(bodyErr, cipherErr, proofErr)
	if err == nil {
		proof.Cksum.CksumType = cipher.GetHashID()
		proof.Cksum.Checksum, err = cipher.GetChecksumHash(tgt.key.KeyValue, signed, keyusage.TGS_REQ_PA_TGS_REQ_AP_REQ_AUTHENTICATOR_CHKSUM)
	}
	if err != nil {
		return nil, err
	}
	request, err := messages.NewAPReq(tgt.Ticket, tgt.key, proof)
	if err != nil {
		return nil, err
	}
	return request.Marshal()
}

// serviceTicket goes from realm to realm, as each KDC directs, until it has the ticket.
func (c *conf) serviceTicket(ctx context.Context, client principal, t *ticket, service principal) (_ *ticket, err error) {
	const maxRealms = 10
	for range maxRealms {
		realm, grants := strings.CutPrefix(t.SName.PrincipalNameString(), grantingService)
		switch {
		case !grants && !t.SName.Equal(service.wire()):
			return nil, failed(fmt.Errorf("the KDC gave a ticket for %s in place of %s", t.SName.PrincipalNameString(), service))
		case !grants:
			return t, nil
		}
		next := service
		if realm != service.realm {
			next = granter(realm, service.realm)
		}
		if t, err = c.grant(ctx, client, t, next, false); err != nil {
			return nil, explain(err, client, next, "")
		}
	}
	return nil, failed(fmt.Errorf("the way from realm %s to %s leads through more than %d others", client.realm, service.realm, maxRealms))
}

func (c *conf) call(ctx context.Context, realm string, encode func() ([]byte, error), decode func([]byte) error) error {
	request, err := encode()
	if err != nil {
		return failed(err)
	}
	reply, err := c.ask(ctx, realm, request)
	if err == nil && guarded(func() error { return decode(reply) }) != nil {
		return fmt.Errorf("the reply of the KDC of realm %s: %w", realm, errDamaged)
	}
	return err
}
