package timeline

import (
	"fmt"
)

// findTraps notes what the lines show. attempts is how many are configured, or zero.
func (r *Report) findTraps(attempts int) {
	get, scan := &r.Lines[Get], &r.Lines[Scan]
	escapes := func(l Line) bool { return l.Total > r.Timeout+r.Timeout/20 && r.Timeout < Forever }
	if r.Timeout >= Forever {
		r.find("no-operation-timeout", "No operation timeout applies, so only the retry count ends a call.")
	}
	if escapes(get[FrozenMeta]) {
		r.find("meta-unbounded", fmt.Sprintf("The operation timeout of %s does not bound a meta lookup, which has a retry loop of its own: "+
			"with meta frozen, a get takes %s.", Text(r.Timeout), Text(get[FrozenMeta].Total)))
	}
	if escapes(scan[Frozen]) || escapes(scan[Dead]) {
		r.find("scan-escapes", fmt.Sprintf("Scans escape the operation timeout of %s: one page takes %s.",
			Text(r.Timeout), Text(max(scan[Frozen].Total, scan[Dead].Total))))
	}
	if put := r.Lines[Put][Frozen]; put.Total >= Forever && get[Frozen].Total < Forever {
		r.find("put-unbounded", "A put to a frozen or dead server is retried for ever, whatever the timeouts and the retry count.")
	} else if escapes(put) && put.Total > get[Frozen].Total {
		r.find("put-escapes", fmt.Sprintf("Puts outlast the operation timeout of %s: one takes %s.", Text(r.Timeout), Text(put.Total)))
	}
	if made := get[Dead].Attempts; made < attempts {
		r.find("retries-unreachable", fmt.Sprintf("The retry count can never be reached: even if each attempt fails at once, "+
			"the timeout ends a get after %d of its %d attempts.", made, attempts))
	}
	if get[Frozen].Attempts == 1 && attempts != 1 {
		r.find("one-attempt", "One attempt can use up the whole operation timeout, so a get whose reply is lost is never retried. Lower the RPC timeout.")
	}
}
