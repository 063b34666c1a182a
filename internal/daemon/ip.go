package daemon

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"

	"ncpd/ncp/server"
)

// ipSockets serve NCP over UDP and TCP.
type ipSockets struct {
	open    []io.Closer
	serving sync.WaitGroup
	capture *ipCapture // nil unless the links are recorded
}

// listenBoth opens one port for both protocols.
func listenBoth(address string) (tcp *net.TCPListener, udp *net.UDPConn, err error) {
	const tries = 20 // a port that the system chose for TCP may be taken for UDP
	for range tries {
		listener, tcpErr := net.Listen("tcp", address)
		if tcpErr != nil {
			return nil, nil, tcpErr
		}
		tcp = listener.(*net.TCPListener)
		bound := tcp.Addr().(*net.TCPAddr)
		if udp, err = net.ListenUDP("udp", &net.UDPAddr{IP: bound.IP, Port: bound.Port, Zone: bound.Zone}); err == nil {
			return tcp, udp, nil
		}
		if err = errors.Join(err, tcp.Close()); !strings.HasSuffix(address, ":0") {
			break
		}
	}
	return nil, nil, err
}

// serve returns the address that was bound.
func (s *ipSockets) serve(address string, to *server.Server, log *slog.Logger) (string, error) {
	address, err := HostPort(address)
	if err != nil {
		return "", err
	}
	tcp, udp, err := listenBoth(address)
	if err != nil {
		return "", fmt.Errorf("cannot serve NCP over IP: %w: choose a free port; one below 1024, such as 524, needs CAP_NET_BIND_SERVICE", err)
	}
	s.open = append(s.open, tcp, udp)
	listener, socket := net.Listener(tcp), server.UDPSocket(udp)
	if s.capture != nil {
		listener, socket = recordedListener{tcp, s.capture}, recordedUDP{udp, s.capture}
	}
	s.serving.Go(func() { to.ServeTCP(listener) })
	s.serving.Go(func() {
		if err := to.ServeUDP(socket); err != nil {
			log.Error("NCP over UDP has stopped: restart the server", "error", err)
		}
	})
	log.Info("NCP over UDP and TCP open", "address", tcp.Addr().String())
	return tcp.Addr().String(), nil
}

func (s *ipSockets) close() (err error) {
	for _, socket := range s.open {
		err = errors.Join(err, socket.Close())
	}
	s.serving.Wait()
	return err
}
