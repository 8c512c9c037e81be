package randen

import (
	"context"
	"io"
	"io/fs"
	"math"
	"sync"

	pb "github.com/randend/randend/client/go/randenv1"
)

const (
	// Blocks start small and grow, so that a reader that is barely used costs one small call.
	firstBlockBytes = 4096
	maxBlockBytes   = 960 << 10
	maxBlocksAhead  = 3
)

// Reader is an endless stream of bytes, fetched ahead of need. A session's stream goes on from
// the same byte after a lost connection, and after an error too, if Read is called again.
//
// It fetches blocks by offset and holds no call open, so idle readers cost the daemon nothing,
// and don't use up the streams that a connection may have.
type Reader struct {
	ctx    context.Context
	cancel context.CancelFunc
	from   drawer
	length uint64

	mutex   sync.Mutex
	closed  bool
	current *block
	ahead   []*block
	// Bytes of the blocks that were taken, and of those that were asked for.
	taken, requested uint64
	blockBytes       uint64
	blocksTaken      int
}

// Reader returns an endless stream of bytes, which lasts as long as ctx.
func (d drawer) Reader(ctx context.Context) *Reader {
	d = d.take()
	return newReader(ctx, d, math.MaxUint64-d.offset, firstBlockBytes)
}

func newReader(ctx context.Context, from drawer, length, blockBytes uint64) *Reader {
	ctx, cancel := context.WithCancel(ctx)
	return &Reader{ctx: ctx, cancel: cancel, from: from, length: length, blockBytes: blockBytes,
		current: new(block)}
}

// Read fills all of p, or returns an error. Goroutines that share a Reader get different bytes.
func (r *Reader) Read(p []byte) (int, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed {
		return 0, fs.ErrClosed
	}
	filled := 0
	for filled < len(p) {
		if r.current.data.Remaining() == 0 {
			if err := r.advance(); err != nil {
				return filled, err
			}
		}
		n, _ := r.current.data.Read(p[filled:])
		filled += n
	}
	return filled, nil
}

// Close stops the fetching, and any Read in progress.
func (r *Reader) Close() error {
	r.cancel()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.closed, r.ahead = true, nil
	return r.current.data.Close()
}

// advance makes the next block the current one.
func (r *Reader) advance() error {
	if err := r.from.check(); err != nil {
		return err
	} else if r.taken == r.length {
		return io.EOF
	} else if r.ctx.Err() != nil {
		return ended(r.ctx, nil)
	}
	// A fetch that failed before anybody needed it is made again, since the outage may be over.
	if len(r.ahead) > 0 && r.ahead[0].hasFailed() {
		r.ahead, r.requested = nil, r.taken
	}
	for len(r.ahead) <= min(r.blocksTaken, maxBlocksAhead) && r.requested < r.length {
		next := &block{GetBytesResponse: new(pb.GetBytesResponse), done: make(chan struct{})}
		from, size := r.from, min(r.blockBytes, r.length-r.requested)
		from.offset += r.requested
		go func() {
			defer close(next.done)
			next.err = next.fetch(r.ctx, from, int(size))
		}()
		r.ahead = append(r.ahead, next)
		r.requested, r.blockBytes = r.requested+size, min(4*r.blockBytes, maxBlockBytes)
	}
	next := r.ahead[0]
	if <-next.done; next.err != nil {
		r.ahead, r.requested = nil, r.taken
		return next.err
	}
	r.current, r.ahead = next, r.ahead[1:]
	r.taken += uint64(next.data.Remaining())
	r.blocksTaken++
	return nil
}
