package bridge

import (
	"errors"
	"fmt"

	"hcd/internal/protocol/literal"
)

const protocolVersion = 1

const (
	codeSyntax      = "syntax"
	codeArguments   = "arguments"
	codeUnknownCall = "unknown-call"
	codeMatch       = "match"
	codeRole        = "role"
	codeLimit       = "limit"
)

// failure is an error with its code on the wire.
type failure struct{ code, cause string }

func (f failure) Error() string { return f.cause }

func failf(code, format string, values ...any) error {
	return failure{code, fmt.Sprintf(format, values...)}
}

// call is one request of the protocol.
type call struct {
	// parameters names the required arguments. Further ones are optional or ignored.
	parameters []string
	answer     func(*client, *arguments) ([]any, error)
}

var calls = map[string]call{
	"ping":     {nil, (*client).ping},
	"echo":     echoCall,
	"roster":   rosterCall,
	"end":      endCall,
	"beat":     reportCall,
	"relay":    reportCall,
	"pick":     pickCall,
	"peek":     pickCall,
	"lost":     lostCall,
	"cancel":   cancelCall,
	"observed": observedCall,
	"mode":     modeCall,
	"watch":    watchCall,
	"diagnose": diagnoseCall,

	"for-player": forPlayerCall,
	"survey":     surveyCall,
	"standing":   standingCall,
	"briefing":   briefingCall,
	"map":        mapCall,
	"phases":     phasesCall,
}

// client is what the server knows of one connection.
type client struct {
	server *Server
	beats  beats
}

func (c *client) ping(*arguments) ([]any, error) {
	return []any{"ok", protocolVersion, c.server.Version}, nil
}

// answer appends the reply to one request line.
func (c *client) answer(out []byte, line string) []byte {
	reply, err := c.dispatch(line)
	if err == nil {
		if written := literal.Append(out, reply); len(written) < maxReply {
			return written
		}
		err = failf(codeLimit, "the reply would be over %d bytes", maxReply)
	}
	return c.server.appendError(out, err)
}

func (c *client) dispatch(line string) ([]any, error) {
	request, err := literal.Parse(line)
	switch {
	case errors.Is(err, literal.ErrTooDeep):
		return nil, failf(codeLimit, "%v", err)
	case err != nil:
		return nil, failf(codeSyntax, "%v", err)
	case len(request) == 0:
		return nil, failf(codeArguments, `a request starts with the call's name, as in ["ping"]`)
	}
	name, isText := request[0].(string)
	if !isText {
		return nil, failf(codeArguments, "a request starts with the call's name, not %s", describe(request[0]))
	}
	call, known := calls[name]
	if !known {
		return nil, failf(codeUnknownCall, "there is no call named %.40q", name)
	}
	return call.run(c, name, request[1:])
}

func (call call) run(c *client, name string, given []any) ([]any, error) {
	if len(given) < len(call.parameters) {
		return nil, failf(codeArguments, "%s takes %v, and %s is missing", name, call.parameters, call.parameters[len(given)])
	}
	return call.answer(c, &arguments{call: name, names: call.parameters, values: given})
}

func (s *Server) appendError(out []byte, err error) []byte {
	s.warnRateLimited("refused a call", err)
	failed := failure{codeArguments, err.Error()}
	errors.As(err, &failed)
	// Even at four bytes a character, the cause fits in a reply.
	return literal.Append(out, []any{"error", failed.code, fmt.Sprintf("%.900s", failed.cause)})
}
