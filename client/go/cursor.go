package randen

import (
	"strconv"
	"sync"
)

// Cursor is a [Drawer] that gives each call the next draw of a session. Goroutines that share one
// never get the same draw, but which gets which depends on their timing: for a replay, give each a
// child and its own cursor.
type Cursor struct {
	drawer
	mutex sync.Mutex
	next  Session
}

// Cursor returns a cursor whose first draw is the session's own.
func (s Session) Cursor() *Cursor {
	c := &Cursor{next: s}
	c.cursor = c
	return c
}

// Next returns the session at the next unused draw. Make one call on it; its Token replays that
// call's result. A cursor on it would repeat this one's later draws: for that, use NextChild.
func (c *Cursor) Next() Session {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	current := c.next
	if c.next.id.draw++; c.next.id.draw == 0 {
		c.next.id.fail("the cursor is past its last draw, 2^64-1")
	}
	return current
}

// NextChild takes the next draw, and returns an independent session at draw 0 that belongs to it.
func (c *Cursor) NextChild() Session {
	s := c.Next()
	return s.At(0).Child("randen.draw." + strconv.FormatUint(s.id.draw, 10))
}

// Peek returns what Next would, without counting. Save its token to resume the cursor later.
func (c *Cursor) Peek() Session {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.next
}
