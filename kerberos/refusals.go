package kerberos

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/errorcode"
	"github.com/jcmturner/gokrb5/v8/messages"
)

// explain says what to change, if an error is a KDC's refusal.
func explain(err error, client, service principal, source string) error {
	refusal, refused := errors.AsType[messages.KRBError](err)
	skew := time.Since(refusal.STime).Round(time.Second)
	switch code := refusal.ErrorCode; {
	case !refused && !errors.Is(err, errWrongKey):
		return err
	case refused && (code == errorcode.KRB_AP_ERR_SKEW || skew.Abs() > allowedSkew):
		err = fmt.Errorf("%w: it is %s here and %s at the KDC: set this machine's clock", ErrClockSkew,
			time.Now().UTC().Format(time.RFC3339), refusal.STime.UTC().Format(time.RFC3339))
	case source != "" && (!refused || code == errorcode.KDC_ERR_PREAUTH_FAILED):
		err = marked{errWrongKey, fmt.Errorf("the KDC does not accept the %s for %s: it is wrong or out of date", source, client)}
	case !refused:
	case code == errorcode.KDC_ERR_C_PRINCIPAL_UNKNOWN:
		err = fmt.Errorf("the KDC does not know the client %s: check principal", client)
	case code == errorcode.KDC_ERR_S_PRINCIPAL_UNKNOWN && strings.HasPrefix(service.name, grantingService):
		err = fmt.Errorf("the KDC of realm %s has no trust with realm %s: check the realm of the servers' principals", service.realm, service.name[len(grantingService):])
	case code == errorcode.KDC_ERR_S_PRINCIPAL_UNKNOWN:
		err = marked{errWrongServer, fmt.Errorf("the KDC does not know the server %s: %s", service, checkServerPrincipal)}
	case code == errorcode.KRB_AP_ERR_TKT_EXPIRED:
		err = marked{errStaleTicket, fmt.Errorf("%w for %s: run kinit, or use a keytab", ErrExpired, client)}
	case code == errorcode.KDC_ERR_KEY_EXPIRED:
		err = fmt.Errorf("the password of %s has expired: change it with kpasswd", client)
	case code == errorcode.KDC_ERR_CLIENT_REVOKED || code == errorcode.KDC_ERR_NAME_EXP:
		err = fmt.Errorf("%s is locked, disabled or expired: ask the realm's administrator", client)
	case code == errorcode.KDC_ERR_ETYPE_NOSUPP:
		err = fmt.Errorf("the KDC has no encryption type in common with %s for %s: check permitted_enctypes and the keytab", client, service)
	default:
		err = marked{errStaleTicket, fmt.Errorf("the KDC refused %s a ticket for %s: %w", client, service, err)}
	}
	return failed(err)
}

const checkServerPrincipal = "check hbase.regionserver.kerberos.principal and hbase.master.kerberos.principal, or server_principal"
