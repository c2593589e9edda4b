// Package large keeps the memory for large inputs bounded. Files are loaded on all cores, and Go frees
// memory late, so several large buffers would otherwise be in memory together.
package large

import (
	"runtime/debug"
	"sync"
)

// Size is the number of bytes above which an input is large. A real image has about 1 MB.
const Size = 4 << 20

// Queue lets one goroutine at a time work on a large input. Its zero value is ready to use.
type Queue struct{ mutex sync.Mutex }

// Enter waits for the caller's turn if size is large, and returns the function that ends the turn.
func (q *Queue) Enter(size int64) (leave func()) {
	if size <= Size {
		return func() {}
	}
	q.mutex.Lock()
	MakeRoom(size)
	return q.mutex.Unlock
}

// MakeRoom frees the buffers that are no longer used, if the next one is large.
func MakeRoom(size int64) {
	if size > Size {
		debug.FreeOSMemory()
	}
}
