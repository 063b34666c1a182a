package ncp

// Codes of locks and semaphores.
const (
	ErrSemaphoreOverflow Code = 0x01
	ErrRangeLocked       Code = 0xA2
	ErrTimeout           Code = 0xFE
	ErrBadSemaphoreName  Code = 0xFE
)
