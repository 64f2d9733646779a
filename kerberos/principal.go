package kerberos

import (
	"context"
	"iter"
	"net"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/types"
)

// A principal's name has its parts between slashes.
type principal struct{ name, realm string }

func parsePrincipal(text string) principal {
	if at := strings.LastIndexByte(text, '@'); at >= 0 {
		return principal{text[:at], text[at+1:]}
	}
	return principal{name: text}
}

func (p principal) String() string { return p.name + "@" + p.realm }

func (p principal) wire() types.PrincipalName {
	kind := nametype.KRB_NT_PRINCIPAL
	if strings.HasPrefix(p.name, grantingService) {
		kind = nametype.KRB_NT_SRV_INST
	}
	return types.NewPrincipalName(kind, p.name)
}

const grantingService = "krbtgt/"

// granter is the service of one realm that grants tickets for another, or for itself.
func granter(of, target string) principal { return principal{grantingService + target, of} }

// onHost yields p with each name of a host in place of _HOST: the name as it is given, and
// then, as Java has it, the name of its address. DNS is asked only if that is needed.
func (p principal) onHost(ctx context.Context, host string) iter.Seq[principal] {
	return func(yield func(principal) bool) {
		service, isPattern := strings.CutSuffix(p.name, "/_HOST")
		if !isPattern {
			yield(p)
			return
		}
		host = strings.ToLower(host)
		if yield(principal{service + "/" + host, p.realm}) {
			if name := reverseName(ctx, host); name != "" && name != host {
				yield(principal{service + "/" + name, p.realm})
			}
		}
	}
}

func reverseName(ctx context.Context, host string) string {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	addrs, _ := net.DefaultResolver.LookupHost(ctx, host) // a failure leaves only the given name
	if len(addrs) == 0 {
		return ""
	}
	names, _ := net.DefaultResolver.LookupAddr(ctx, addrs[0])
	if len(names) == 0 {
		return ""
	}
	return strings.ToLower(strings.TrimSuffix(names[0], "."))
}
