package hbase

// A Kind says what a Mutation does.
type Kind uint8

// The kinds of Mutation.
const (
	KindPut Kind = iota + 1
	KindDelete
)

// A Mutation is a change to one row, applied atomically. No call keeps or
// alters a Mutation, so it can be reused once the call has returned.
type Mutation struct {
	Kind Kind
	Key  string
	// Edits are the columns to write or delete. A delete with none removes the
	// whole row.
	Edits []Edit
}

// An Edit is a Mutation's change to one column or, in a delete, one family.
type Edit struct {
	Column string
	Value  []byte
}

// NewPut starts a put. Add its values with [Mutation.Set].
func NewPut(key string) *Mutation {
	return &Mutation{Kind: KindPut, Key: key}
}

// NewDelete returns a delete of every version of the given families and
// columns, or of the whole row if none is given.
func NewDelete(key string, columns ...string) *Mutation {
	m := &Mutation{Kind: KindDelete, Key: key, Edits: make([]Edit, len(columns))}
	for i, column := range columns {
		m.Edits[i].Column = column
	}
	return m
}

// Set adds a value to a put and returns m. It does not copy the value.
func (m *Mutation) Set(column string, value []byte) *Mutation {
	m.Edits = append(m.Edits, Edit{Column: column, Value: value})
	return m
}

// A Result is the outcome of one Mutation in a batch.
type Result struct {
	// Err is nil if the mutation was applied.
	Err error
}
