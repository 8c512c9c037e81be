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
	// The daemon reaches the start of a segment at no cost.
	segmentBytes = 245_760
	// Blocks start small and grow, so that a reader that is barely used costs one small call.
	firstBlockBytes = 4096
	maxBlockBytes   = 4 * segmentBytes
	maxBlocksAhead  = 3
	// From here on, Bytes gains by going through a Reader.
	minPipelinedBytes = 64 << 10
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
	ahead   []*fetch
	// Bytes of the blocks that were taken, and of those that were asked for.
	taken, requested uint64
	blockBytes       uint64
	blocksTaken      int
}

// fetch is a block on its way.
type fetch struct {
	done  chan struct{}
	block *block
	err   error
}

// Reader returns an endless stream of bytes, which lasts as long as ctx.
func (d drawer) Reader(ctx context.Context) *Reader {
	return newReader(ctx, d, math.MaxUint64-d.offset, firstBlockBytes)
}

func newReader(ctx context.Context, from drawer, length, blockBytes uint64) *Reader {
	ctx, cancel := context.WithCancel(ctx)
	return &Reader{
		ctx: ctx, cancel: cancel, from: from, length: length,
		current: new(block), blockBytes: blockBytes,
	}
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
	if r.taken == r.length {
		return io.EOF
	}
	if err := r.ctx.Err(); err != nil {
		return ended(nil, err)
	}
	// A fetch that failed while nobody was waiting tells of an outage that may be over.
	if len(r.ahead) > 0 && r.ahead[0].hasFailed() {
		r.rewind()
	}
	for len(r.ahead) <= min(r.blocksTaken, maxBlocksAhead) && r.requested < r.length {
		r.request()
	}
	next := r.ahead[0]
	if <-next.done; next.err != nil {
		r.rewind()
		return next.err
	}
	r.current, r.ahead = next.block, r.ahead[1:]
	r.taken += uint64(next.block.data.Remaining())
	r.blocksTaken++
	return nil
}

func (r *Reader) rewind() { r.ahead, r.requested = nil, r.taken }

// request starts to fetch one more block.
func (r *Reader) request() {
	offset, size := r.from.position(r.requested), r.blockBytes
	if size == maxBlockBytes {
		size -= offset % segmentBytes
	}
	size = min(size, r.length-r.requested)
	r.requested += size
	r.blockBytes = min(4*r.blockBytes, maxBlockBytes)

	next := &fetch{done: make(chan struct{})}
	r.ahead = append(r.ahead, next)
	go func() {
		defer close(next.done)
		next.block, next.err = r.from.fetchBlock(r.ctx, offset, size)
	}()
}

func (f *fetch) hasFailed() bool {
	select {
	case <-f.done:
		return f.err != nil
	default:
		return false
	}
}

func (d drawer) fetchBlock(ctx context.Context, offset, size uint64) (*block, error) {
	session, err := d.session()
	if err != nil {
		return nil, err
	}
	request := &pb.GetBytesRequest{Session: session, Offset: offset, Size: &size}
	b := &block{GetBytesResponse: new(pb.GetBytesResponse)}
	err = d.client.call(ctx, pb.RandomService_GetBytes_FullMethodName, request, b, withBlockCodec)
	if err != nil {
		return nil, err
	}
	if got := b.data.Remaining(); uint64(got) != size {
		return nil, badReply("has %d bytes, not %d", got, size)
	}
	return b, d.checkMode(b.Mode)
}
