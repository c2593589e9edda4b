package card

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// openLocked opens a lock file that nobody else may open, or returns ErrBusy. Unlike a lock
// on a range of bytes, that lasts for as long as a child has the handle.
func openLocked(path string) (*os.File, error) {
	const noSharing = 0
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	inheritable := &windows.SecurityAttributes{InheritHandle: 1}
	inheritable.Length = uint32(unsafe.Sizeof(*inheritable))
	handle, err := windows.CreateFile(name, windows.GENERIC_READ, noSharing, inheritable,
		windows.OPEN_ALWAYS, windows.FILE_ATTRIBUTE_NORMAL, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return nil, ErrBusy
	}
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}

// unlock has nothing to do, because closing the file ends the lock.
func unlock(*os.File) {}
