package randen

import "sync"

// Cursor counts the draws of a session. Goroutines that share one never get the same draw, but
// which gets which depends on their timing: for a replay, give each a child and its own cursor.
type Cursor struct {
	mutex sync.Mutex
	next  Session
}

// Cursor returns a cursor whose first draw is the session's own.
func (s Session) Cursor() *Cursor { return &Cursor{next: s} }

// Next returns the session at the next unused draw. Make one call on it; its Token replays that
// call's result.
func (c *Cursor) Next() Session {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	current := c.next
	if c.next.id.draw+1 == 0 {
		c.next.id.pastLastDraw = true
	} else {
		c.next.id.draw++
	}
	return current
}

// Peek returns what Next would, without counting. Save its token to resume the cursor later.
func (c *Cursor) Peek() Session {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.next
}
