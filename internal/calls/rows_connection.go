package calls

import "ncpd/ncp"

var (
	oldConnection = little("connection", 1).as(Connection)
	connection    = little("connection", 4).as(Connection)
	// The lists of connections that have a count of one byte.
	oldConnections = group(count(big("count", 1)), list(oldConnection))
	connections    = group(count(big("count", 1)), list(connection))

	address   = group(hex("network", 4), hex("node", 6), hex("socket", 2))
	timeOfDay = Field{Name: "time", Kind: Clock, Form: NetWareTime, Size: 7}
	login     = Layout{foundObject, timeOfDay.named("login"), reserved(1)}

	stationID  = hex("station_id", 4)
	serverID   = hex("server_id", 4).as(BurstID)
	burstSizes = group(big("send_size", 4), big("receive_size", 4))

	serverInformation = Layout{
		padded("name", 48), big("version", 1), big("subversion", 1), big("max_connections", 2), big("connections", 2),
		big("max_volumes", 2), big("revision", 1), big("fault_tolerance", 1), big("transactions", 1), big("most_connections", 2),
		big("accounting", 1), big("vap", 1), big("queuing", 1), big("print_server", 1), big("console", 1),
		big("restrictions", 1), big("bridge", 1), reserved(60),
	}
)

var connectionCalls = []Call{
	{Code: Code{19, 0}, Name: "Get station number", Reply: Layout{padded("digits", 2), oldConnection}},
	{Code: Code{20, 0}, Name: "Get date and time", Reply: Layout{timeOfDay}},
	{Code: Code{23, 17}, Name: "Get file server information", Reply: serverInformation},
	{Code: Code{23, 19}, Name: "Get internet address (old)", Request: Layout{oldConnection}, Reply: Layout{address}},
	{Code: Code{23, 21}, Name: "Get object connection list (old)", Who: loggedIn(ncp.ErrNoSuchObject),
		Request: Layout{object}, Reply: Layout{oldConnections}},
	{Code: Code{23, 22}, Name: "Get station's logged information (old)", Request: Layout{oldConnection}, Reply: login},
	{Code: Code{23, 26}, Name: "Get internet address", Request: Layout{connection}, Reply: Layout{address, big("connection_type", 1)}},
	{Code: Code{23, 27}, Name: "Get object connection list", Who: loggedIn(ncp.ErrNoSuchObject),
		Request: Layout{connection.named("after"), object}, Reply: Layout{connections}},
	{Code: Code{23, 28}, Name: "Get station's logged information", Request: Layout{connection}, Reply: login},
	{Code: Code{24, 0}, Name: "End of job"},
	{Code: Code{33, 0}, Name: "Negotiate buffer size", Request: Layout{big("size", 2)}, Reply: Layout{big("size", 2)}},
	{Code: Code{97, 0}, Name: "Negotiate packet size",
		Request: Layout{big("size", 2), flags}, Reply: Layout{big("size", 2), hex("echo_socket", 2), flags}},
	{Code: Code{101, 0}, Name: "Start packet burst",
		Request: Layout{stationID, big("size", 4), hex("socket", 2), burstSizes},
		Reply:   Layout{handedOut(serverID), big("size", 4), burstSizes}},
}

var (
	password       = private(text("password").as(Secret))
	sealedPassword = private(hex("new_password", 17).as(Secret)) // its length, and its hash
	proof          = private(hex("response", 8).as(Proof))
)

var loginCalls = []Call{
	{Code: Code{23, 20}, Name: "Log in (clear text)", UsesBindery: true, Refusal: LoginRefused, Request: Layout{object, password}},
	{Code: Code{23, 23}, Name: "Get login key", Reply: Layout{hex("key", 8).as(Key)}},
	{Code: Code{23, 24}, Name: "Log in (keyed)", UsesBindery: true, Refusal: LoginRefused, Request: Layout{proof, object}},
	{Code: Code{23, 63}, Name: "Verify password (clear text)", UsesBindery: true, Refusal: PasswordCheckRefused,
		Request: Layout{object, password}},
	{Code: Code{23, 64}, Name: "Change password (clear text)", Who: ownRights(ncp.ErrFailure), UsesBindery: true,
		Change: true, Refusal: PasswordChangeRefused, Request: Layout{object, password, password.named("new_password")}},
	{Code: Code{23, 74}, Name: "Verify password (keyed)", UsesBindery: true, Refusal: PasswordCheckRefused,
		Request: Layout{proof, object}},
	{Code: Code{23, 75}, Name: "Change password (keyed)", Who: ownRights(ncp.ErrFailure), UsesBindery: true,
		Change: true, Refusal: PasswordChangeRefused, Request: Layout{proof, object, sealedPassword}},
	{Code: Code{25, 0}, Name: "Log out"},
}

var (
	maySend = loggedIn(ncp.ErrFailure)
	message = text("message")
)

var messageCalls = []Call{
	{Code: Code{21, 0}, Name: "Send broadcast message (old)", Who: maySend,
		Request: Layout{oldConnections, message}, Reply: Layout{count(big("count", 1)), list(hex("result", 1))}},
	{Code: Code{21, 1}, Name: "Get broadcast message (old)", Reply: Layout{message}},
	{Code: Code{21, 2}, Name: "Disable broadcasts"},
	{Code: Code{21, 3}, Name: "Enable broadcasts"},
	{Code: Code{21, 9}, Name: "Broadcast to console", Who: maySend, Request: Layout{message}},
	{Code: Code{21, 10}, Name: "Send broadcast message", Who: maySend,
		Request: Layout{count(little("count", 2)), list(connection), message},
		Reply:   Layout{count(little("count", 2)), list(little("result", 4))}},
	{Code: Code{21, 11}, Name: "Get broadcast message", Reply: Layout{message}},
	// NOVLIB's text is shorter than its length says.
	{Code: Code{23, 13}, Name: "Log network message", Who: maySend, Request: Layout{message.mayEndAfter(1)}},
}

var (
	consoleOperator   = Access{ConsoleOperator, ncp.ErrNoConsoleRights}
	consoleSupervisor = supervisor(ncp.ErrNoConsoleRights)
	serialNumber      = hex("serial_number", 4)
)

var consoleCalls = []Call{
	{Code: Code{23, 12}, Name: "Verify serial number", Request: Layout{serialNumber}},
	{Code: Code{23, 18}, Name: "Get serial number", Reply: Layout{serialNumber, hex("application", 2)}},
	{Code: Code{23, 200}, Name: "Check console privileges", Who: consoleOperator},
	{Code: Code{23, 201}, Name: "Get description strings", Reply: Layout{rest("strings")}},
	{Code: Code{23, 203}, Name: "Disable login", Who: consoleOperator, Change: true},
	{Code: Code{23, 204}, Name: "Enable login", Who: consoleOperator, Change: true},
	{Code: Code{23, 205}, Name: "Get login status", Reply: Layout{big("enabled", 1)}},
	{Code: Code{23, 209}, Name: "Send console broadcast (old)", Who: consoleOperator, Change: true, Request: Layout{oldConnections, message}},
	{Code: Code{23, 210}, Name: "Clear connection (old)", Who: consoleSupervisor, Change: true, Request: Layout{oldConnection}},
	{Code: Code{23, 211}, Name: "Down file server", Who: consoleSupervisor, Change: true, Request: Layout{big("force", 1)}},
	{Code: Code{23, 253}, Name: "Send console broadcast", Who: consoleOperator, Change: true, Request: Layout{connections, message}},
	{Code: Code{23, 254}, Name: "Clear connection", Who: consoleSupervisor, Change: true, Request: Layout{connection}},
}
