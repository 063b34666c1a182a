package ncp

import "fmt"

// An ObjectID identifies a bindery object. 0 is nobody.
type ObjectID uint32

// Well-known object IDs.
const (
	Supervisor ObjectID = 1
	AnyObject  ObjectID = 0xFFFFFFFF // starts a scan; as a job's target, any job server
)

// String returns the eight hexadecimal digits that NetWare's utilities show.
func (id ObjectID) String() string { return fmt.Sprintf("%08X", uint32(id)) }

// An ObjectType says what a bindery object stands for.
type ObjectType uint16

// Well-known object types.
const (
	TypeUser        ObjectType = 1
	TypeGroup       ObjectType = 2
	TypePrintQueue  ObjectType = 3
	TypeFileServer  ObjectType = 4
	TypeJobServer   ObjectType = 5
	TypePrintServer ObjectType = 7
	TypeJobQueue    ObjectType = 10
	AnyType         ObjectType = 0xFFFF
)
