package alert

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hcd/internal/version"
)

// maxPause bounds the wait that a receiver may ask for.
const maxPause = 2 * time.Minute

// passingError is a failure that may pass, with how long the receiver asks to be left alone.
type passingError struct {
	error
	wait time.Duration
}

// webhook posts alerts. Its URL is a secret, so its errors quote only the host.
type webhook struct {
	url, host string
	discord   bool
	client    http.Client
}

func newWebhook(config Config) webhook {
	w := webhook{url: config.Webhook, client: http.Client{Timeout: 10 * time.Second}}
	// A redirect would turn the POST into a GET, and show the URL to another host.
	w.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if target, err := url.Parse(config.Webhook); err == nil {
		w.host = strings.ToLower(target.Hostname())
	}
	atDiscord := strings.HasSuffix("."+w.host, ".discord.com") || strings.HasSuffix("."+w.host, ".discordapp.com")
	w.discord = config.Format == formatDiscord || config.Format == formatAuto && atDiscord
	return w
}

func (w webhook) send(ctx context.Context, alert Alert) error {
	var message any = alert
	if w.discord {
		message = discordMessage(alert)
	}
	body, err := json.Marshal(message)
	if err == nil {
		err = w.post(ctx, body)
	}
	if err != nil {
		return fmt.Errorf("the webhook at %s %w", w.host, err)
	}
	return nil
}

func (w webhook) post(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return errors.New("has a malformed URL")
	}
	request.Close = true // alerts are rare
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "hcd/"+version.String())
	response, err := w.client.Do(request)
	if err != nil {
		return passingError{error: fmt.Errorf("cannot be reached: %w", errors.Unwrap(err))} // the outer error quotes the URL
	}
	defer response.Body.Close()
	code := response.StatusCode
	if code/100 == 2 {
		return nil
	}
	err = fmt.Errorf("answered %d %s", code, http.StatusText(code))
	if code == http.StatusTooManyRequests || code >= 500 {
		return passingError{err, w.retryAfter(response)}
	}
	return err
}

// retryAfter reads the wait from Discord's field in the body, or else from the header, as seconds or as a date.
func (w webhook) retryAfter(response *http.Response) time.Duration {
	var body struct {
		Seconds float64 `json:"retry_after"`
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 4096)).Decode(&body)
	header := response.Header.Get("Retry-After")
	inHeader, _ := strconv.ParseFloat(header, 64)
	if date, err := http.ParseTime(header); err == nil {
		inHeader = time.Until(date).Seconds()
	}
	seconds := cmp.Or(body.Seconds, inHeader)
	// At a URL with no version, Discord may count in milliseconds.
	if seconds > maxPause.Seconds() && strings.Contains(w.url, "/api/webhooks/") {
		seconds /= 1000
	}
	if seconds > 0 {
		return duration(min(seconds, maxPause.Seconds()))
	}
	return 0
}

// discordMessage puts the alert in a code block, so that a name from the game
// cannot be a link or markup. It also turns mentions and link previews off.
func discordMessage(alert Alert) map[string]any {
	const (
		// Discord takes 2,000 characters, and may count one as two.
		maxText        = 950
		suppressEmbeds = 1 << 2
	)
	text := []rune(strings.ReplaceAll(alert.Text+"\n"+alert.background(), "`", "'"))
	if len(text) > maxText {
		text = append(text[:maxText], '…')
	}
	return map[string]any{
		"content":          "**hcd: " + strings.TrimSpace(alert.Kind+" "+alert.Resolves) + "**\n```text\n" + string(text) + "\n```",
		"allowed_mentions": map[string]any{"parse": []string{}},
		"flags":            suppressEmbeds,
	}
}

func (a Alert) background() string {
	text := "Node " + a.Node
	if a.Match != "" {
		text += fmt.Sprintf(", match %s, live HCs: %d", a.Match, a.Live)
		if a.Expected > 0 {
			text += fmt.Sprint(" of ", a.Expected)
		}
	}
	return text
}
