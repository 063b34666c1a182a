package ncp

// Further codes of the file service.
const (
	ErrBadDataStream      Code = 0xBE
	ErrBadNameSpace       Code = 0xBF
	ErrNoObjectReadRights Code = 0xF2
	ErrNoSuchTrustee      Code = 0xFE
)
