package kerberos

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	ccache "github.com/jcmturner/gokrb5/v8/credentials"
)

// A ticketCache is a file that kinit writes. It is read whenever a ticket is due, and never
// written.
type ticketCache struct{ path string }

func findCache(name string, c *conf) (credentials, error) {
	uid := strconv.Itoa(os.Getuid())
	usual, given := "/tmp/krb5cc_"+uid, cmp.Or(name, os.Getenv("KRB5CCNAME"))
	name = cmp.Or(given, strings.NewReplacer("%{uid}", uid, "%{euid}", uid, "%{TEMP}", os.TempDir()).Replace(c.get("default_ccache_name")), usual)
	switch kind, rest, typed := strings.Cut(name, ":"); {
	case !typed || len(kind) == 1 || strings.Contains(kind, "/"): // a path, perhaps with a drive
		return ticketCache{name}, nil
	case kind == "FILE" || kind == "DIR" && strings.HasPrefix(rest, ":"):
		return ticketCache{strings.TrimPrefix(rest, ":")}, nil
	case kind == "DIR":
		primary, _ := os.ReadFile(filepath.Join(rest, "primary")) // without one, it is tkt
		return ticketCache{filepath.Join(rest, cmp.Or(strings.TrimSpace(string(primary)), "tkt"))}, nil
	}
	if _, err := os.Stat(usual); err == nil && given == "" { // which is what Java reads
		return ticketCache{usual}, nil
	}
	return nil, fmt.Errorf("the ticket cache %s is not a file: set KRB5CCNAME=FILE:%s and run kinit again, or use a keytab", name, usual)
}

func (t ticketCache) String() string { return "ticket cache " + t.path }

func (t ticketCache) read() (owner principal, _ *ticket, _ error) {
	file, err := os.ReadFile(t.path)
	if err != nil {
		return owner, nil, fmt.Errorf("there is no ticket: run kinit, or set keytab (%w)", err)
	}
	var (
		cache ccache.CCache
		tgt   *ticket
	)
	if err := guarded(func() error {
		if err := cache.Unmarshal(file[:len(file):len(file)]); err != nil {
			return err
		}
		owner = principal{cache.GetClientPrincipalName().PrincipalNameString(), cache.GetClientRealm()}
		for _, e := range cache.GetEntries() {
			if (principal{e.Server.PrincipalName.PrincipalNameString(), e.Server.Realm}) == granter(owner.realm, owner.realm) {
				start := time.Unix(max(e.AuthTime.Unix(), e.StartTime.Unix()), 0)
				tgt = &ticket{key: e.Key, start: start, end: e.EndTime, renewable: e.RenewTill.After(e.EndTime)}
				return tgt.Unmarshal(e.Ticket)
			}
		}
		return nil
	}); err != nil {
		return owner, nil, fmt.Errorf("%s is not a ticket cache, or is damaged: run kinit", t.path)
	} else if tgt == nil {
		return owner, nil, fmt.Errorf("the %s has no ticket-granting ticket: run kinit", t)
	}
	return owner, tgt, nil
}

func (t ticketCache) owner(asked principal) (principal, error) {
	owner, _, err := t.read()
	if err == nil && asked.name != "" && (principal{asked.name, cmp.Or(asked.realm, owner.realm)}) != owner {
		err = fmt.Errorf("the %s is for %s, and not for %s: run kinit as that, or check principal", t, owner, asked.name)
	}
	return owner, err
}

// ticket returns the file's or, once that is due, renews whichever lasts longer.
func (t ticketCache) ticket(ctx context.Context, c *conf, client principal, earlier *ticket) (*ticket, error) {
	owner, tgt, err := t.read()
	if err == nil && owner != client {
		err = fmt.Errorf("the %s is now for %s, and not for %s: run kinit as that", t, owner, client)
	}
	switch {
	case earlier != nil && time.Now().Before(earlier.end) && (err != nil || earlier.end.After(tgt.end)):
		tgt = earlier
	case err != nil:
		return nil, failed(err)
	case time.Now().After(tgt.end):
		return nil, failed(fmt.Errorf("%w: that of %s in the %s ended at %s: run kinit, or use a keytab", ErrExpired, client, t, tgt.end.Format(time.RFC3339)))
	}
	if !tgt.due() || !tgt.renewable {
		return tgt, nil
	}
	service := granter(client.realm, client.realm)
	renewed, err := c.grant(ctx, client, tgt, service, true)
	if err != nil && tgt != earlier { // it will do for now, and the next try will report this
		return tgt, nil
	}
	return renewed, explain(err, client, service, "")
}
