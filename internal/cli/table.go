package cli

import (
	"bufio"
	"slices"
	"strings"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/mattn/go-runewidth"
)

// A table aligns lines of printable text in columns. On a terminal it folds cells to
// fit, and so hides nothing. It aligns a block at a time, so that output streams.
type table struct {
	out    *bufio.Writer
	screen screen

	// The block is the cells of all its lines, and a style for each line.
	cells  []string
	styles []style
	size   int
	// widths carry over to the next block, unless they are unusual.
	widths []int
}

const (
	blockLines = 1000
	blockBytes = 1 << 20
	gap        = 2
	// keptWidth is the most that one block's cells can widen the next block's.
	keptWidth = 60
	// leastWidth holds the widest character, or an escaped byte.
	leastWidth = 4
)

// add takes a line. All have the same number of cells.
func (t *table) add(s style, cells []string) {
	if t.widths == nil {
		t.widths = make([]int, len(cells))
	}
	t.cells, t.styles = append(t.cells, cells...), append(t.styles, s)
	for i, cell := range cells {
		// The last column is never padded, so only a terminal needs its width.
		if t.size += len(cell); i < len(cells)-1 || t.screen.width > 0 {
			t.widths[i] = max(t.widths[i], widthOf(cell))
		}
	}
	if len(t.styles) == blockLines || t.size > blockBytes {
		t.flush()
	}
}

func (t *table) flush() {
	widths, columns := t.fitted(), len(t.widths)
	for i, s := range t.styles {
		for cells, more := t.cells[i*columns:][:columns], true; more; {
			more = t.writeLine(s, cells, widths)
		}
	}
	t.cells, t.styles, t.size = t.cells[:0], t.styles[:0], 0
	for i := range t.widths {
		t.widths[i] = min(t.widths[i], keptWidth)
	}
}

// fitted narrows the widest columns until all fit the screen.
func (t *table) fitted() []int {
	if t.screen.width == 0 {
		return t.widths
	}
	widths := slices.Clone(t.widths)
	for limit := t.screen.width; limit >= leastWidth; limit-- {
		total := -gap
		for i := range widths {
			widths[i] = min(widths[i], limit)
			total += widths[i] + gap
		}
		if total <= t.screen.width {
			break
		}
	}
	return widths
}

// writeLine writes as much of each cell as fits, leaves the rest in cells, and reports
// whether there is any.
func (t *table) writeLine(s style, cells []string, widths []int) (more bool) {
	owed := 0
	for i, text := range cells {
		if cells[i] = ""; t.screen.width > 0 && len(cells) > 1 {
			text, cells[i] = fold(text, widths[i])
			more = more || cells[i] != ""
		}
		for ; owed > 0 && text != ""; owed-- {
			_ = t.out.WriteByte(' ')
		}
		if text != "" {
			_, _ = t.out.WriteString(t.screen.paint(s, text))
		}
		if i < len(cells)-1 {
			owed += widths[i] - widthOf(text) + gap
		}
	}
	_ = t.out.WriteByte('\n')
	return more
}

// widthOf returns the number of a terminal's cells that printable text takes.
func widthOf(text string) int {
	for i := range len(text) {
		if text[i] > '~' {
			return runewidth.StringWidth(text)
		}
	}
	return len(text)
}

// fold cuts text after at most width cells, but never inside a character or a \xNN.
func fold(text string, width int) (head, rest string) {
	end := 0
	for g := graphemes.FromString(text); g.Next(); end = g.End() {
		if width -= widthOf(g.Value()); width < 0 && end > 0 {
			if escape := strings.LastIndexByte(text[:end], '\\'); escape > 0 && end-escape < len(`\x00`) {
				end = escape
			}
			break
		}
	}
	return text[:end], text[end:]
}

// wrap breaks prose into lines of at most width cells, between words where it can.
// A width of zero is no limit.
func wrap(text string, width int) (lines []string) {
	for width > 0 && widthOf(text) > width {
		head, _ := fold(text, width)
		if space := strings.LastIndexByte(text[:min(len(head)+1, len(text))], ' '); space > 0 {
			head = text[:space]
		}
		lines, text = append(lines, head), strings.TrimLeft(text[len(head):], " ")
	}
	return append(lines, text)
}
