package kerberos

import (
	"bytes"
	"cmp"
	"context"
	"encoding/asn1"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/iana/chksumtype"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/remora-hbase/remora"
	"github.com/remora-hbase/remora/driver"
	"github.com/remora-hbase/remora/hbase"
)

// Authenticate implements driver.Authenticator.
func (c *client) Authenticate(ctx context.Context, server driver.Peer, dial func() (driver.Tokens, error)) (driver.Session, error) {
	var first error
	for service := range c.candidates(ctx, server) {
		session, err := c.authenticateTo(ctx, service, dial)
		if err == nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.known[server] = service
		}
		if !errors.Is(err, errWrongServer) {
			return session, err
		}
		first = cmp.Or(first, err)
	}
	return driver.Session{}, first
}

// candidates yields each principal that the configuration allows a server to be.
func (c *client) candidates(ctx context.Context, server driver.Peer) iter.Seq[principal] {
	return func(yield func(principal) bool) {
		tried := map[principal]bool{{}: true}
		offer := func(p principal) bool {
			again := tried[p]
			tried[p] = true
			return again || yield(p)
		}
		c.mu.Lock()
		known := c.known[server]
		c.mu.Unlock()
		if !offer(known) {
			return
		}
		const usual = "hbase/_HOST"
		var patterns []string
		if server.Master {
			patterns = append(patterns, cmp.Or(c.cfg.MasterPrincipal, c.cfg.RegionServerPrincipal, usual))
		}
		if server.RegionServer {
			patterns = append(patterns, cmp.Or(c.cfg.RegionServerPrincipal, c.cfg.MasterPrincipal, usual))
		}
		for _, pattern := range slices.Compact(patterns) {
			for p := range parsePrincipal(pattern).onHost(ctx, server.Host) {
				_, host, _ := strings.Cut(p.name, "/")
				if p.realm = cmp.Or(p.realm, c.conf.realmOf(host), c.conf.get("default_realm"), c.name.realm); !offer(p) {
					return
				}
			}
		}
	}
}

func (c *client) authenticateTo(ctx context.Context, service principal, dial func() (driver.Tokens, error)) (session driver.Session, _ error) {
	for began, stale := time.Now(), (*ticket)(nil); ; {
		t, err := c.serviceTicket(ctx, service, stale)
		if err != nil {
			return session, err
		}
		tokens, err := dial()
		if err != nil {
			return session, err
		}
		session, err = c.handshake(tokens, t)
		refusal, refused := errors.AsType[*hbase.ServerError](err)
		switch {
		case !refused:
			return session, err
		case stale == nil && t.start.Before(began): // the server may have a new key
			stale = t
		default:
			return session, failed(marked{errWrongServer, fmt.Errorf("the server refused a ticket for %s (%w): if that is not its principal, %s; "+
				"if it is, check the server's clock and keytab", service, refusal, checkServerPrincipal)})
		}
	}
}

// handshake is the client's side of RFC 4752.
func (c *client) handshake(server driver.Tokens, t *ticket) (session driver.Session, _ error) {
	ask := func(token []byte) ([]byte, error) {
		if err := server.Send(token); err != nil {
			return nil, err
		}
		return server.Receive()
	}
	proof, token, err := firstToken(c.name, t)
	if err != nil {
		return session, failed(err)
	}
	if token, err = ask(token); err != nil {
		return session, err
	}
	l, err := establish(token, t, proof)
	if err != nil {
		return session, failed(fmt.Errorf("the server did not prove that it is %s@%s: %w", t.SName.PrincipalNameString(), t.Realm, err))
	}
	if token, err = ask(nil); err != nil {
		return session, err
	}
	offer, err := l.Unwrap(token)
	if err != nil || len(offer) != 4 {
		return session, failed(fmt.Errorf("the server's offer of protection: %w", cmp.Or(err, errDamaged)))
	}
	level, err := choose(c.cfg.Protection, offer[0])
	if err != nil {
		return session, err
	}
	choice := []byte{bit(level), 0, 0, 0}
	if level != remora.Authentication {
		choice, session.Layer = []byte{bit(level), 0xff, 0xff, 0xff}, l
	}
	token = l.Wrap(nil, choice)
	l.sealed, l.maxToken = level == remora.Privacy, int(binary.BigEndian.Uint32(offer)&0xffffff)
	session.User = cmp.Or(c.cfg.ProxyUser, c.name.String())
	return session, server.Send(token) // which has no answer
}

func bit(p remora.Protection) byte { return 1 << (p - remora.Authentication) }

// choose returns the first wanted level that is offered, or else the weakest that is
// stronger than one of them.
func choose(wanted []remora.Protection, offer byte) (remora.Protection, error) {
	if len(wanted) == 0 {
		wanted = []remora.Protection{remora.Authentication}
	}
	offered := slices.DeleteFunc([]remora.Protection{remora.Authentication, remora.Integrity, remora.Privacy},
		func(p remora.Protection) bool { return offer&bit(p) == 0 })
	for _, p := range slices.Concat(wanted, offered) {
		if slices.Contains(offered, p) && p >= slices.Min(wanted) {
			return p, nil
		}
	}
	return 0, fmt.Errorf("%w: the client requires %v, and the server offers %v: set hbase.rpc.protection alike on both", hbase.ErrProtection, slices.Min(wanted), offered)
}

// mechanism is the encoded identifier of Kerberos, which begins the first token each way.
const mechanism = "\x06\x09\x2a\x86\x48\x86\xf7\x12\x01\x02\x02"

// firstToken presents a ticket, and asks the server to prove itself in turn.
func firstToken(client principal, t *ticket) (proof types.Authenticator, token []byte, err error) {
	if proof, err = types.NewAuthenticator(client.realm, client.wire()); err != nil {
		return proof, nil, err
	}
	// The connection has a key of its own, which is AES even if the ticket's is not.
	cipher, size := t.key.KeyType, len(t.key.KeyValue)
	if !slices.Contains(anyAES, cipher) {
		cipher, size = etypeID.AES128_CTS_HMAC_SHA1_96, 16
	}
	if err := proof.GenerateSeqNumberAndSubKey(cipher, size); err != nil {
		return proof, nil, err
	}
	const mutual, replay, sequence, confidentiality, integrity = 2, 4, 8, 16, 32
	wishes := make([]byte, 24) // the length of the channel's binding, that left empty, and the flags
	wishes[0], wishes[20] = 16, mutual|replay|sequence|confidentiality|integrity
	proof.Cksum = types.Checksum{CksumType: chksumtype.GSSAPI, Checksum: wishes}

	request, err := messages.NewAPReq(t.Ticket, t.key, proof)
	if err == nil {
		types.SetFlag(&request.APOptions, flags.APOptionMutualRequired)
		token, err = request.Marshal()
	}
	if err == nil {
		token, err = asn1.Marshal(asn1.RawValue{Class: asn1.ClassApplication, IsCompound: true, Bytes: append([]byte(mechanism+"\x01\x00"), token...)})
	}
	return proof, token, err
}

// establish checks that a server's answer was made with the ticket's key, for this proof.
func establish(token []byte, t *ticket, proof types.Authenticator) (*layer, error) {
	var answer messages.EncAPRepPart
	if err := guarded(func() error {
		var (
			outer asn1.RawValue
			reply messages.APRep
		)
		_, err := asn1.Unmarshal(token, &outer)
		inner, isReply := bytes.CutPrefix(outer.Bytes, []byte(mechanism+"\x02\x00"))
		if err != nil || !isReply || reply.Unmarshal(inner) != nil {
			return errors.New("its answer is not a Kerberos reply")
		}
		plain, err := crypto.DecryptEncPart(reply.EncPart, t.key, keyusage.AP_REP_ENCPART)
		if err != nil {
			return errors.New("its answer was made with another key")
		}
		return answer.Unmarshal(plain)
	}); err != nil {
		return nil, err
	}
	if answer.CTime.Unix() != proof.CTime.Unix() || answer.Cusec != proof.Cusec {
		return nil, errors.New("its answer is for another login")
	}
	if answer.Subkey.KeyValue != nil {
		return newLayer(answer.Subkey, flagServerKey, uint64(proof.SeqNumber), uint32(answer.SequenceNumber))
	}
	return newLayer(proof.SubKey, 0, uint64(proof.SeqNumber), uint32(answer.SequenceNumber))
}
