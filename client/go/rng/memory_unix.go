//go:build unix

package rng

import "syscall"

// allocate stays outside Go's heap. There, dropped Rngs would count as live memory, and so put off
// the very collection that frees them, for longer each time.
func allocate(size int) ([]byte, error) {
	return syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
}

func release(bytes []byte) {
	clear(bytes)
	syscall.Munmap(bytes)
}
