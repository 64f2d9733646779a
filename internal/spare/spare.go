// Package spare keeps working memory from one call for the next.
package spare

import "sync"

// A Pool is a sync.Pool of one type. The zero Pool is ready for use.
type Pool[T any] struct{ pool sync.Pool } //nolint:forbidigo // a constraint

// Get returns a value that Put was given, or else a new one that is zero.
func (p *Pool[T]) Get() *T {
	if v, ok := p.pool.Get().(*T); ok {
		return v
	}
	return new(T)
}

// Put offers a value for reuse.
func (p *Pool[T]) Put(v *T) { p.pool.Put(v) }
