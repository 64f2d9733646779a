package kerberos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/remora-hbase/remora"
)

// credentials are a way to get a ticket-granting ticket. Their String holds no secret.
type credentials interface {
	fmt.Stringer
	// owner returns who they are for. The principal that was asked for can be empty.
	owner(asked principal) (principal, error)
	// ticket is for one goroutine at a time. The earlier ticket can be nil.
	ticket(ctx context.Context, c *conf, client principal, earlier *ticket) (*ticket, error)
}

func newCredentials(cfg remora.KerberosConfig, c *conf) (credentials, error) {
	switch given := slices.DeleteFunc([]string{cfg.Keytab, string(cfg.Password), cfg.TicketCache}, func(s string) bool { return s == "" }); {
	case len(given) > 1:
		return nil, errors.New("only one of a keytab, a password and a ticket cache can be set")
	case cfg.Keytab != "":
		return &keytabFile{path: strings.TrimPrefix(cfg.Keytab, "FILE:")}, nil
	case cfg.Password != "":
		return &password{text: cfg.Password}, nil
	}
	return findCache(cfg.TicketCache, c)
}

// A lockoutGuard keeps a client from locking its account by offering a wrong key at
// every call.
type lockoutGuard struct {
	refusal error
	secret  string
	until   time.Time
}

func (g *lockoutGuard) logIn(ctx context.Context, c *conf, client principal, source, secret string, ciphers []int32, keys keySource) (*ticket, error) {
	const pause = 5 * time.Minute
	switch {
	case g.secret == secret && time.Now().Before(g.until):
		return nil, g.refusal
	case len(ciphers) == 0:
		return nil, failed(fmt.Errorf("the %s has no key for %s of a type that %s permits", source, client, c.path))
	}
	t, err := c.logIn(ctx, client, ciphers, keys)
	if err = explain(err, client, granter(client.realm, client.realm), source); errors.Is(err, errWrongKey) {
		*g = lockoutGuard{err, secret, time.Now().Add(pause)}
	}
	return t, err
}

type password struct {
	text  remora.Secret
	guard lockoutGuard
}

func (*password) String() string { return "password" }

func (*password) owner(asked principal) (principal, error) {
	if asked.name == "" {
		return asked, errors.New("a password needs a principal")
	}
	return asked, nil
}

func (p *password) ticket(ctx context.Context, c *conf, client principal, _ *ticket) (*ticket, error) {
	return p.guard.logIn(ctx, c, client, p.String(), string(p.text), c.ciphers("default_tkt_enctypes"),
		func(cipher int32, hints types.PADataSequence) (keys []types.EncryptionKey) {
			_ = guarded(func() error { // having no key is reported as having the wrong one
				key, _, err := crypto.GetKeyFromPassword(string(p.text), client.wire(), client.realm, cipher, hints)
				if err == nil {
					keys = append(keys, key)
				}
				return err
			})
			return keys
		})
}

type keytabFile struct {
	path  string
	guard lockoutGuard
}

// A keytabEntry is one key.
type keytabEntry struct {
	owner   principal
	version uint32
	key     types.EncryptionKey
}

func (k *keytabFile) String() string { return "keytab " + k.path }

func (k *keytabFile) read() (entries []keytabEntry, file []byte, err error) {
	if file, err = os.ReadFile(k.path); err != nil {
		return nil, nil, fmt.Errorf("the keytab: %w", err)
	}
	var table keytab.Keytab
	// The error is dropped, since it can quote the whole file.
	if guarded(func() error { return table.Unmarshal(file) }) != nil || len(table.Entries) == 0 {
		return nil, nil, fmt.Errorf("%s is not a keytab, or is empty or damaged", k.path)
	}
	for _, e := range table.Entries {
		entries = append(entries, keytabEntry{principal{strings.Join(e.Principal.Components, "/"), e.Principal.Realm}, e.KVNO, e.Key})
	}
	return entries, file, nil
}

func (k *keytabFile) owner(asked principal) (principal, error) {
	entries, _, err := k.read()
	if err != nil {
		return asked, err
	} else if asked.name == "" {
		return entries[0].owner, nil
	}
	host, _ := os.Hostname() // without one, _HOST matches no entry
	for p := range asked.onHost(context.Background(), host) {
		for _, e := range entries {
			if e.owner.name == p.name && (p.realm == "" || e.owner.realm == p.realm) {
				return e.owner, nil
			}
		}
		asked = p
	}
	var held []string
	for _, e := range entries {
		held = append(held, e.owner.String())
	}
	return asked, fmt.Errorf("the %s has no key for %s, only for %s: check principal", k, strings.TrimSuffix(asked.String(), "@"),
		strings.Join(slices.Compact(slices.Sorted(slices.Values(held))), ", "))
}

func (k *keytabFile) ticket(ctx context.Context, c *conf, client principal, _ *ticket) (*ticket, error) {
	entries, file, err := k.read()
	if err != nil {
		return nil, failed(err)
	}
	slices.SortStableFunc(entries, func(a, b keytabEntry) int { return cmp.Compare(b.version, a.version) })
	keys := func(cipher int32, _ types.PADataSequence) (keys []types.EncryptionKey) {
		for _, e := range entries {
			if e.owner == client && e.key.KeyType == cipher {
				keys = append(keys, e.key)
			}
		}
		return keys
	}
	ciphers := slices.DeleteFunc(c.ciphers("default_tkt_enctypes"), func(cipher int32) bool { return keys(cipher, nil) == nil })
	return k.guard.logIn(ctx, c, client, k.String(), string(file), ciphers, keys)
}
