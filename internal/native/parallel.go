package native

import (
	"context"
	"io"
	"slices"

	"github.com/remora-hbase/remora/hbase"
	"github.com/remora-hbase/remora/internal/locate"
	"github.com/remora-hbase/remora/internal/retry"
)

// A parallel is a scan of several regions at once. It cuts a cursor for each
// region off the front of its span, and yields whichever page is ready first.
type parallel struct {
	// rest is never run. It holds the settings, the span that no cursor has yet,
	// and the count of rows still wanted.
	rest  *cursor
	width int

	// A cursor is current, idle, or fetching in a goroutine that ends at filled.
	current  *cursor
	idle     []*cursor
	fetching map[*cursor]context.CancelFunc
	filled   chan filled
}

type filled struct {
	*cursor
	err error
}

func newParallel(rest *cursor, width int) *parallel {
	return &parallel{rest: rest, width: width, fetching: map[*cursor]context.CancelFunc{}, filled: make(chan filled, width)}
}

func (p *parallel) Next(ctx context.Context) (hbase.Row, error) {
	for p.rest.left > 0 {
		if c := p.current; c != nil && c.taken < len(c.ready) {
			row, err := c.Next(ctx)
			if err == nil {
				p.rest.left--
			}
			return row, err
		}
		if err := p.nextPage(ctx); err != nil {
			return hbase.Row{}, retry.Named("scan", p.rest.name, err)
		}
		if p.current == nil {
			break
		}
	}
	return hbase.Row{}, io.EOF
}

func (p *parallel) Lend() { p.rest.Lend() }

// nextPage makes a cursor that has fetched current, or none if all are done.
func (p *parallel) nextPage(ctx context.Context) error {
	if c := p.current; c != nil && c.done {
		// The next region is likely to be as this one was.
		p.rest.smallRegions, p.rest.pageRows = c.smallRegions, c.pageRows
		c.Close()
	} else if c != nil {
		p.idle = append(p.idle, c)
	}
	p.current = nil
	for !p.rest.done && len(p.idle)+len(p.fetching) < p.width {
		if err := p.cut(ctx); err != nil {
			return err
		}
	}
	for _, c := range p.idle {
		ctx, cancel := context.WithCancel(ctx)
		p.fetching[c] = cancel
		go func() { p.filled <- filled{c, c.fill(ctx)} }()
	}
	if p.idle = slices.Delete(p.idle, 0, len(p.idle)); len(p.fetching) == 0 {
		return nil
	}
	f := p.collect()
	if p.current = f.cursor; f.err != nil {
		p.current, p.idle = nil, append(p.idle, f.cursor)
	}
	return f.err
}

func (p *parallel) collect() filled {
	f := <-p.filled
	p.fetching[f.cursor]()
	delete(p.fetching, f.cursor)
	return f
}

// cut makes a cursor for the next region. If that splits or merges, the cursor
// follows its keys as any other would.
func (p *parallel) cut(ctx context.Context) error {
	var region *locate.Location
	budget := p.rest.start(ctx)
	if err := budget.Do(func(limit retry.Limit) (err error) {
		region, err = p.rest.table.Locate(budget.Searching(limit), p.rest.span.probe())
		return err
	}); err != nil {
		return err
	}
	c := *p.rest
	c.span = c.span.within(region)
	p.idle = append(p.idle, &c)
	p.rest.done = p.rest.span.pass(region) || p.rest.span.Empty()
	return nil
}

func (p *parallel) Close() {
	for _, cancel := range p.fetching {
		cancel()
	}
	for len(p.fetching) > 0 {
		p.collect().Close()
	}
	for _, c := range append(p.idle, p.current) {
		if c != nil {
			c.Close()
		}
	}
	p.current, p.idle, p.rest.left = nil, nil, 0
}
