package wire

import "google.golang.org/protobuf/encoding/protowire"

// StartMulti makes r an empty Multi, reusing its buffers. Sent as it is, that is
// the protocol's only ping.
func (r *Request) StartMulti(priority int, nonceGroup uint64) {
	r.Method, r.Priority, r.Param, r.Cells = "Multi", priority, r.Param[:0], r.Cells[:0]
	if nonceGroup != 0 {
		r.Param = appendVarint(r.Param, 2, nonceGroup)
	}
}

// AddRegion adds one region's actions to a Multi. They are numbered from first.
func (r *Request) AddRegion(region []byte, first int, actions []*Action) {
	size := sizeField(len(region))
	for i, a := range actions {
		size += sizeField(actionSize(first+i, a))
	}
	r.Param = appendBytes(appendLength(r.Param, 1, size), 1, region)
	for i, a := range actions {
		if r.Param = appendAction(r.Param, first+i, a); a.Class != Read {
			r.Cells = append(r.Cells, a.Cells)
		}
	}
}

func actionSize(index int, a *Action) int {
	return 1 + protowire.SizeVarint(uint64(index)) + sizeField(len(a.Message))
}

func appendAction(b []byte, index int, a *Action) []byte {
	b = appendVarint(appendLength(b, 3, actionSize(index, a)), 1, uint64(index))
	if a.Class == Read {
		return appendBytes(b, 3, a.Message)
	}
	return appendBytes(b, 2, a.Message)
}

var (
	errRegionCount = Malformed("a Multi's reply has the wrong number of regions")
	errBadIndex    = Malformed("a Multi's reply has an unknown or repeated action")
	errUnanswered  = Malformed("a Multi's reply leaves an action out")
)

// DecodeMulti fills outcomes, which are numbered as the actions were. Region i
// of the request held the actions before ends[i]. After an error no outcome can
// be trusted.
func DecodeMulti(r *Reply, server string, ends []int, outcomes []Outcome) (err error) {
	for i := range outcomes {
		outcomes[i] = Outcome{Err: errUnanswered}
	}
	cells, first := r.Cells, 0
	f := fields{rest: r.Body}
	for f.next() {
		if f.tag != 1<<3|delimited {
			continue
		}
		if len(ends) == 0 {
			return errRegionCount
		}
		if cells, err = decodeRegion(f.bytes, cells, server, first, outcomes[first:ends[0]]); err != nil {
			return err
		}
		first, ends = ends[0], ends[1:]
	}
	switch {
	case f.err != nil:
		return f.err
	case len(ends) > 0:
		return errRegionCount
	case len(cells) > 0:
		return errExtraCells
	}
	return nil
}

func decodeRegion(message, cells []byte, server string, first int, outcomes []Outcome) (rest []byte, err error) {
	f := fields{rest: message}
	for f.next() {
		switch f.tag {
		case 1<<3 | delimited:
			if cells, err = decodeAction(f.bytes, cells, server, first, outcomes); err != nil {
				return nil, err
			}
		case 2<<3 | delimited:
			failure := actionException(f.bytes, server)
			for i := range outcomes {
				outcomes[i] = Outcome{Err: failure}
			}
		}
	}
	return cells, f.err
}

func decodeAction(message, cells []byte, server string, first int, outcomes []Outcome) (rest []byte, err error) {
	var (
		index uint64
		o     Outcome
	)
	f := fields{rest: message}
	for f.next() {
		switch f.tag {
		case 1<<3 | varint:
			index = f.value
		case 2<<3 | delimited:
			if cells, err = o.decodeResult(f.bytes, cells); err != nil {
				return nil, err
			}
		case 3<<3 | delimited:
			o.Err, o.Ran = actionException(f.bytes, server), true
		}
	}
	index -= uint64(first)
	switch {
	case f.err != nil:
		return nil, f.err
	case index >= uint64(len(outcomes)) || outcomes[index].Err != errUnanswered: //nolint:errorlint // a marker, never wrapped
		return nil, errBadIndex
	}
	outcomes[index] = o
	return cells, nil
}
