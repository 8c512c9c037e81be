package rng

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	randen "github.com/randend/randend/client/go"
)

const (
	// The stock lasts this long at the recent rate of requests, within these bounds.
	secondsInStock, leastInStock, mostInStock = 10, 256, 65536
	mostInBatch                               = 1024
	firstPause, longestPause                  = 20 * time.Millisecond, time.Second
)

var errClosed = &randen.Error{Code: codes.Canceled, Message: "this Rngs is closed"}

// rngKey is all that opens one Rng.
type rngKey struct {
	seed, id string
	bytes    [keyBytes]byte
}

// stock holds the keys that were fetched ahead.
type stock struct {
	maxAge          time.Duration
	wanted, stopped chan struct{}

	mutex sync.Mutex
	// The oldest is first, and none is empty.
	batches []*keyBatch
	// This is closed and replaced when a fetch ends, with that fetch's error in lastError.
	fetched                          chan struct{}
	lastError                        *randen.Error
	secondStart                      time.Time
	takenThisSecond, takenLastSecond int
}

// take moves the oldest key out of the stock. If there is none, it returns a channel that closes
// when the next fetch ends, and why the last one failed.
func (s *stock) take(key *rngKey) (<-chan struct{}, *randen.Error) {
	now := time.Now()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.dropExpired(now); len(s.batches) == 0 {
		s.wake()
		return s.fetched, s.lastError
	}
	b := s.batches[0]
	*key = rngKey{b.seeds[:seedLetters], b.keyID, [keyBytes]byte(b.keys)}
	clear(b.keys[:keyBytes])
	if b.seeds, b.keys = b.seeds[seedLetters:], b.keys[keyBytes:]; len(b.keys) == 0 {
		s.batches = s.batches[1:]
	}
	// The fetcher also looks once a second, which is enough at a low rate.
	if s.takenThisSecond++; s.takenThisSecond%(leastInStock/4) == 0 {
		s.wake()
	}
	return nil, nil
}

func (s *stock) wake() {
	select {
	case s.wanted <- struct{}{}:
	default:
	}
}

func (s *stock) dropExpired(now time.Time) {
	for len(s.batches) > 0 && (s.lastError == errClosed || s.batches[0].age(now) >= s.maxAge) {
		clear(s.batches[0].keys)
		s.batches = s.batches[1:]
	}
}

// shortfall returns how many keys to fetch now. Those past half of their life don't count, so that
// the stock doesn't expire in an outage that starts later.
func (s *stock) shortfall() int {
	now := time.Now()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.dropExpired(now)
	if now.Sub(s.secondStart) >= time.Second {
		s.secondStart, s.takenLastSecond, s.takenThisSecond = now, s.takenThisSecond, 0
	}
	target := min(max(secondsInStock*max(s.takenLastSecond, s.takenThisSecond), leastInStock), mostInStock)
	missing := target
	for _, b := range s.batches {
		if b.age(now) < s.maxAge/2 {
			missing -= len(b.keys) / keyBytes
		}
	}
	if missing < min(target/4, mostInBatch) {
		return 0
	}
	return min(missing, mostInBatch)
}

// report ends a fetch, and wakes the requests that wait for it.
func (s *stock) report(batch *keyBatch, err *randen.Error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.lastError = err; err == nil {
		s.batches = append(s.batches, batch)
	}
	s.dropExpired(time.Now())
	close(s.fetched)
	s.fetched = make(chan struct{})
}

// keepFull fetches keys until the context ends, and then wipes them.
func (s *stock) keepFull(ctx context.Context, from *fetcher) {
	defer close(s.stopped)
	defer s.report(nil, errClosed)
	// Waiting requests don't bring this forward, or they would flood a daemon in trouble.
	var retryAt time.Time
	for pause := firstPause; ctx.Err() == nil; {
		count, wait := s.shortfall(), min(s.maxAge/8, longestPause)
		if left := time.Until(retryAt); left > 0 {
			wait = min(wait, left)
		} else if count > 0 {
			if batch, err := from.fetch(ctx, count); err == nil {
				s.report(batch, nil)
				pause = firstPause
			} else {
				s.report(nil, &randen.Error{Code: status.Code(err), Message: status.Convert(err).Message()})
				retryAt = time.Now().Add(from.pushback() + pause/2 + rand.N(pause/2))
				pause = min(2*pause, longestPause)
			}
			continue
		}
		select {
		case <-time.After(wait):
		case <-s.wanted:
		case <-ctx.Done():
		}
	}
}
