package alert

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hcd/internal/version"
)

const (
	attempts = 6
	// maxPause bounds the wait that a receiver may ask for.
	maxPause = 2 * time.Minute
)

// webhook posts alerts. Its URL is a secret, so no error of its quotes more than the host.
type webhook struct {
	url, host string
	discord   bool
	client    http.Client
	// pause is the wait after the first failure. It doubles with each.
	pause time.Duration
}

func newWebhook(config Config) webhook {
	w := webhook{url: config.Webhook, pause: 2 * time.Second, client: http.Client{Timeout: 10 * time.Second}}
	// A redirect would turn the POST into a GET, and show the URL to another host.
	w.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if target, err := url.Parse(config.Webhook); err == nil {
		w.host = strings.ToLower(target.Hostname())
	}
	atDiscord := strings.HasSuffix("."+w.host, ".discord.com") || strings.HasSuffix("."+w.host, ".discordapp.com")
	w.discord = config.Format == formatDiscord || config.Format == formatAuto && atDiscord
	return w
}

// send tries again after a failure that may pass, while ctx lasts.
func (w webhook) send(ctx context.Context, alert Alert) error {
	var message any = alert
	if w.discord {
		message = discordMessage(alert)
	}
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		again, wait, err := w.post(ctx, body)
		if err == nil {
			return nil
		}
		if again && attempt < attempts && alert.Kind != Test {
			select {
			case <-time.After(max(wait, w.pause<<(attempt-1))):
				continue
			case <-ctx.Done():
			}
		}
		return fmt.Errorf("the webhook at %s %w", w.host, err)
	}
}

// post says of a failure whether to try again, and how long the receiver asks to wait first.
func (w webhook) post(ctx context.Context, body []byte) (again bool, wait time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return false, 0, errors.New("has a malformed URL")
	}
	request.Close = true // alerts are rare
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "hcd/"+version.String())
	response, err := w.client.Do(request)
	if err != nil {
		return true, 0, fmt.Errorf("cannot be reached: %w", errors.Unwrap(err)) // the outer error quotes the URL
	}
	response.Body.Close()
	code := response.StatusCode
	if code/100 == 2 {
		return false, 0, nil
	}
	if seconds, _ := strconv.ParseFloat(response.Header.Get("Retry-After"), 64); seconds > 0 {
		wait = time.Duration(min(seconds, maxPause.Seconds()) * float64(time.Second))
	}
	return code == http.StatusTooManyRequests || code >= 500, wait, fmt.Errorf("answered %d %s", code, http.StatusText(code))
}

// discordMessage sets the alert as a code block, in which a name from the game
// is no link and no markup, and turns mentions and link previews off.
func discordMessage(alert Alert) map[string]any {
	const (
		// Discord takes 2,000 characters, and may count one as two.
		maxText        = 950
		suppressEmbeds = 1 << 2
	)
	text := []rune(strings.ReplaceAll(alert.Text+"\n"+alert.setting(), "`", "'"))
	if len(text) > maxText {
		text = append(text[:maxText], '…')
	}
	return map[string]any{
		"content":          "**hcd: " + alert.Kind + "**\n```text\n" + string(text) + "\n```",
		"allowed_mentions": map[string]any{"parse": []string{}},
		"flags":            suppressEmbeds,
	}
}

func (a Alert) setting() string {
	text := "Node " + a.Node
	if a.Match != "" {
		text += fmt.Sprintf(", match %s, live HCs: %d", a.Match, a.Live)
		if a.Expected > 0 {
			text += fmt.Sprint(" of ", a.Expected)
		}
	}
	return text
}
