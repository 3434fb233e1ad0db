package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	proto "github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"
)

const (
	providerAddress = "example.test/interop/scripted"
	providerFile    = "terraform-provider-scripted"
	// The numbers of the cases to serve.
	casesVariable = "SCRIPTED_CASES"
	// A file that gets the name of the type last planned or applied, to pin a crash of core on it.
	lastVariable = "SCRIPTED_LAST"
	// The private state of an object whose case is over. Nothing that follows is part of it.
	finished = "finished"
)

// The provider keeps no state. The calls that it doesn't declare are never made.
type provider struct{ proto.ProviderServer }

func serve() error {
	return tf6server.Serve(providerAddress, func() proto.ProviderServer { return provider{} })
}

func numberOf(typeName string) uint64 {
	return must(strconv.ParseUint(strings.TrimPrefix(typeName, typePrefix), 10, 64))
}

func enter(typeName string) *testCase {
	if file := os.Getenv(lastVariable); file != "" {
		check(os.WriteFile(file, []byte(typeName), 0o600))
	}
	return newCase(numberOf(typeName))
}

func (c *testCase) decode(v *proto.DynamicValue) cty.Value {
	return must(msgpack.Unmarshal(v.MsgPack, c.root.ty))
}

func (c *testCase) encode(v cty.Value) *proto.DynamicValue {
	return &proto.DynamicValue{MsgPack: must(msgpack.Marshal(v, wireType(c.root.ty, v)))}
}

// wireType is the schema's type, but for an object that a mutation has emptied.
func wireType(ty cty.Type, v cty.Value) cty.Type {
	if !ty.IsObjectType() || !isPresent(v) {
		return ty
	}
	types := map[string]cty.Type{}
	for name, member := range v.AsValueMap() {
		types[name] = wireType(ty.AttributeType(name), member)
	}
	return cty.Object(types)
}

func describe(fields []*field) *proto.SchemaBlock {
	block := &proto.SchemaBlock{}
	for _, f := range fields {
		if f.isBlock {
			modes := map[nesting]proto.SchemaNestedBlockNestingMode{
				single: proto.SchemaNestedBlockNestingModeSingle, group: proto.SchemaNestedBlockNestingModeGroup,
				list: proto.SchemaNestedBlockNestingModeList, set: proto.SchemaNestedBlockNestingModeSet,
				keyed: proto.SchemaNestedBlockNestingModeMap,
			}
			nested := &proto.SchemaNestedBlock{TypeName: f.name, Nesting: modes[f.nesting], Block: describe(f.children)}
			block.BlockTypes = append(block.BlockTypes, nested)
			continue
		}
		attribute := &proto.SchemaAttribute{
			Name: f.name, Required: f.required, Optional: f.optional, Computed: f.computed, Sensitive: f.sensitive,
		}
		if f.nesting == plain {
			attribute.Type = must(tftypes.ParseJSONType(must(ctyjson.MarshalType(f.ty))))
		} else {
			modes := map[nesting]proto.SchemaObjectNestingMode{
				single: proto.SchemaObjectNestingModeSingle, list: proto.SchemaObjectNestingModeList,
				set: proto.SchemaObjectNestingModeSet, keyed: proto.SchemaObjectNestingModeMap,
			}
			attribute.NestedType = &proto.SchemaObject{Nesting: modes[f.nesting], Attributes: describe(f.children).Attributes}
		}
		block.Attributes = append(block.Attributes, attribute)
	}
	return block
}

func (provider) GetProviderSchema(context.Context, *proto.GetProviderSchemaRequest) (*proto.GetProviderSchemaResponse, error) {
	types := map[string]*proto.Schema{}
	for _, number := range strings.Fields(os.Getenv(casesVariable)) {
		types[fmt.Sprint(typePrefix, number)] = &proto.Schema{Block: describe(schemaOf(numberOf(number)).children)}
	}
	return &proto.GetProviderSchemaResponse{
		Provider:           &proto.Schema{Block: &proto.SchemaBlock{}},
		ResourceSchemas:    types,
		ServerCapabilities: &proto.ServerCapabilities{PlanDestroy: true, GetProviderSchemaOptional: true},
	}, nil
}

func (provider) GetResourceIdentitySchemas(context.Context, *proto.GetResourceIdentitySchemasRequest) (*proto.GetResourceIdentitySchemasResponse, error) {
	return &proto.GetResourceIdentitySchemasResponse{}, nil
}

func (provider) ValidateProviderConfig(context.Context, *proto.ValidateProviderConfigRequest) (*proto.ValidateProviderConfigResponse, error) {
	return &proto.ValidateProviderConfigResponse{}, nil
}

func (provider) ConfigureProvider(context.Context, *proto.ConfigureProviderRequest) (*proto.ConfigureProviderResponse, error) {
	return &proto.ConfigureProviderResponse{}, nil
}

func (provider) StopProvider(context.Context, *proto.StopProviderRequest) (*proto.StopProviderResponse, error) {
	return &proto.StopProviderResponse{}, nil
}

func (provider) ValidateResourceConfig(context.Context, *proto.ValidateResourceConfigRequest) (*proto.ValidateResourceConfigResponse, error) {
	return &proto.ValidateResourceConfigResponse{}, nil
}

func (provider) UpgradeResourceState(_ context.Context, request *proto.UpgradeResourceStateRequest) (*proto.UpgradeResourceStateResponse, error) {
	c := &testCase{root: schemaOf(numberOf(request.TypeName))}
	state := must(ctyjson.Unmarshal(request.RawState.JSON, c.root.ty))
	return &proto.UpgradeResourceStateResponse{UpgradedState: c.encode(state)}, nil
}

func (provider) ReadResource(_ context.Context, request *proto.ReadResourceRequest) (*proto.ReadResourceResponse, error) {
	return &proto.ReadResourceResponse{NewState: request.CurrentState, Private: request.Private}, nil
}

func (provider) PlanResourceChange(_ context.Context, request *proto.PlanResourceChangeRequest) (*proto.PlanResourceChangeResponse, error) {
	if string(request.PriorPrivate) == finished {
		return &proto.PlanResourceChangeResponse{PlannedState: request.Config}, nil
	}
	c := enter(request.TypeName)
	config := c.decode(request.Config)
	isFinal := !config.IsNull() && config.GetAttr(gateName).IsKnown()
	reply := &proto.PlanResourceChangeResponse{
		PlannedState:                c.encode(c.plan(c.decode(request.PriorState), c.decode(request.ProposedNewState), isFinal)),
		RequiresReplace:             c.firstPaths,
		UnsafeToUseLegacyTypeSystem: c.legacy,
	}
	if isFinal {
		reply.RequiresReplace = c.finalPaths
	}
	return reply, nil
}

func (provider) ApplyResourceChange(_ context.Context, request *proto.ApplyResourceChangeRequest) (*proto.ApplyResourceChangeResponse, error) {
	c := enter(request.TypeName)
	return &proto.ApplyResourceChangeResponse{
		NewState:                    c.encode(c.apply(c.decode(request.PriorState), c.decode(request.PlannedState))),
		Private:                     []byte(finished),
		UnsafeToUseLegacyTypeSystem: c.legacy,
	}, nil
}
