// Command oracle tells what go-cty and tftypes make of encoded values. compare.rs is its client.
//
// A request and its reply are each a line of hex fields, separated by spaces. A request holds a
// verb, a codec (msgpack or json), a type as JSON, and operands. A reply starts with ok, error or
// panic. After ok follow:
//
//	decode DATA          the value's outline
//	recode DATA          the outline, the value as msgpack, and as JSON (empty if that fails)
//	tftypes DATA         the outline, without type and refinements, of what tftypes reads
//	equals DATA DATA     true, false or unknown
//	time DATA DIRECTION  the nanoseconds of CPU that one decode or encode takes
package main

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
)

// go-cty allocates whatever a length header claims and expands any exponent. Neither can be
// recovered from, so the oracle ends at these limits and its client starts another.
const (
	maxMemory      = 1 << 30
	maxRequestTime = 5 * time.Minute
)

type codec struct {
	decode func([]byte, cty.Type) (cty.Value, error)
	encode func(cty.Value, cty.Type) ([]byte, error)
}

var codecs = map[string]codec{
	"msgpack": {msgpack.Unmarshal, msgpack.Marshal},
	"json":    {ctyjson.Unmarshal, ctyjson.Marshal},
}

func main() {
	limit := syscall.Rlimit{Cur: maxMemory, Max: maxMemory}
	if err := syscall.Setrlimit(syscall.RLIMIT_DATA, &limit); err != nil {
		log.Fatal(err)
	}
	// With so small a heap, the default would collect all the time.
	debug.SetGCPercent(400)
	requests := bufio.NewScanner(os.Stdin)
	requests.Buffer(nil, maxMemory)
	for requests.Scan() {
		request := strings.Split(requests.Text(), " ")
		for i, field := range request {
			raw, err := hex.DecodeString(field)
			if err != nil {
				log.Fatal(err)
			}
			request[i] = string(raw)
		}
		watchdog := time.AfterFunc(maxRequestTime, func() { log.Fatal("out of time") })
		reply := guarded(request)
		watchdog.Stop()
		for i, field := range reply {
			reply[i] = hex.EncodeToString([]byte(field))
		}
		fmt.Println(strings.Join(reply, " "))
	}
}

func guarded(request []string) (reply []string) {
	defer func() {
		if cause := recover(); cause != nil {
			reply = []string{"panic", fmt.Sprint(cause)}
		}
	}()
	fields, err := answer(request[0], request[1], []byte(request[2]), []byte(request[3]), request[4:])
	if err != nil {
		return []string{"error", err.Error()}
	}
	return append([]string{"ok"}, fields...)
}

func answer(verb, codecName string, typeJSON, data []byte, operands []string) ([]string, error) {
	if verb == "tftypes" {
		return readAsProvider(codecName, typeJSON, data)
	}
	ty, err := ctyjson.UnmarshalType(typeJSON)
	if err != nil {
		return nil, err
	}
	codec := codecs[codecName]
	value, err := codec.decode(data, ty)
	if err != nil {
		return nil, err
	}
	switch verb {
	case "decode":
		return []string{outline(value)}, nil
	case "recode":
		return []string{outline(value), encoding("msgpack", value, ty), encoding("json", value, ty)}, nil
	case "equals":
		other, err := codec.decode([]byte(operands[0]), ty)
		if err != nil {
			return nil, err
		}
		if equal := value.Equals(other); equal.IsKnown() {
			return []string{fmt.Sprint(equal.True())}, nil
		}
		return []string{"unknown"}, nil
	case "time":
		work := func() { _, err = codec.decode(data, ty) }
		if operands[0] == "encode" {
			work = func() { _, err = codec.encode(value, ty) }
		}
		cost := leastCost(work)
		return []string{fmt.Sprint(cost.Nanoseconds())}, err
	}
	return nil, fmt.Errorf("unknown verb %q", verb)
}

func encoding(codecName string, value cty.Value, ty cty.Type) string {
	defer func() { _ = recover() }()
	encoded, err := codecs[codecName].encode(value, ty)
	if err != nil {
		return ""
	}
	return string(encoded)
}

func readAsProvider(codecName string, typeJSON, data []byte) ([]string, error) {
	ty, err := tftypes.ParseJSONType(typeJSON)
	if err != nil {
		return nil, err
	}
	message := tfprotov6.DynamicValue{MsgPack: data}
	if codecName == "json" {
		message = tfprotov6.DynamicValue{JSON: data}
	}
	value, err := message.Unmarshal(ty)
	if err != nil {
		return nil, err
	}
	return []string{providerOutline(value)}, nil
}

// leastCost is the CPU time of one call in the cheapest of a few batches. Unlike the time on the
// clock, it hardly depends on what else the machine is doing.
func leastCost(work func()) time.Duration {
	const batches, batchTime = 3, 50 * time.Millisecond
	const defaultGCPercent = 100
	defer debug.SetGCPercent(debug.SetGCPercent(defaultGCPercent))
	var least time.Duration
	for batch, calls := 0, 1; batch < batches; {
		start := cpuTime()
		for range calls {
			work()
		}
		spent := cpuTime() - start
		if batch == 0 && spent < batchTime {
			calls *= 2
			continue
		}
		if cost := spent / time.Duration(calls); batch == 0 || cost < least {
			least = cost
		}
		batch++
	}
	return least
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
