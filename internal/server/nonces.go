package server

import (
	"time"

	"github.com/remora-hbase/remora/internal/store"
)

// A nonce whose number is zero is none.
type nonce struct{ group, number uint64 }

// nonces holds the results of a process's increments and appends.
type nonces = memory[[]store.Cell]

// A generation of nonces ends at whichever of these comes first.
const (
	nonceLife = 30 * time.Minute
	maxNonces = 250_000
)

// A memory keeps the outcome for each nonce for at least one generation.
type memory[T uint64 | []store.Cell] struct {
	young, old map[nonce]T
	since      time.Time
}

func (m *memory[T]) get(key nonce) (T, bool) {
	outcome, ok := m.young[key]
	if !ok {
		outcome, ok = m.old[key]
	}
	return outcome, ok
}

func (m *memory[T]) put(key nonce, outcome T) {
	if key.number == 0 {
		return
	}
	if len(m.young) >= maxNonces || time.Since(m.since) > nonceLife {
		m.old, m.young, m.since = m.young, map[nonce]T{}, time.Now()
	}
	m.young[key] = outcome
}
