package rpc

// A queue is a list of calls in order of arrival, any of which can leave.
type queue struct {
	head, tail *Call
	len        int
}

func (q *queue) push(c *Call) {
	c.queue, c.prev, c.next = q, q.tail, nil
	if q.tail == nil {
		q.head = c
	} else {
		q.tail.next = c
	}
	q.tail = c
	q.len++
}

func (q *queue) remove(c *Call) {
	if c.prev == nil {
		q.head = c.next
	} else {
		c.prev.next = c.next
	}
	if c.next == nil {
		q.tail = c.prev
	} else {
		c.next.prev = c.prev
	}
	c.queue, c.prev, c.next = nil, nil, nil
	q.len--
}

// all yields each call, which the loop may remove.
func (q *queue) all(yield func(*Call) bool) {
	for c := q.head; c != nil; {
		next := c.next
		if !yield(c) {
			return
		}
		c = next
	}
}
