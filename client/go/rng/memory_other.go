//go:build !unix

package rng

func allocate(size int) ([]byte, error) { return make([]byte, size), nil }

func release(bytes []byte) { clear(bytes) }
