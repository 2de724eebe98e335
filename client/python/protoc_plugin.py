"""A buf plugin for messages, type stubs and gRPC stubs. grpcio-tools has all three generators, but only built in."""

import sys
import tempfile
from pathlib import Path

from google.protobuf.compiler.plugin_pb2 import CodeGeneratorRequest, CodeGeneratorResponse
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from grpc_tools import protoc


def generate(request: CodeGeneratorRequest, scratch: Path) -> CodeGeneratorResponse:
    descriptors = scratch / "descriptors"
    descriptors.write_bytes(FileDescriptorSet(file=request.proto_file).SerializeToString())
    outputs = [f"--{generator}_out={scratch}" for generator in ("python", "pyi", "grpc_python")]
    if protoc.main(["protoc", f"--descriptor_set_in={descriptors}", *outputs, *request.file_to_generate]):
        return CodeGeneratorResponse(error="protoc failed")
    response = CodeGeneratorResponse(supported_features=CodeGeneratorResponse.FEATURE_PROTO3_OPTIONAL)
    for path in sorted(scratch.rglob("*.py*")):
        response.file.add(name=path.relative_to(scratch).as_posix(), content=path.read_text(encoding="utf-8"))
    return response


with tempfile.TemporaryDirectory() as directory:
    reply = generate(CodeGeneratorRequest.FromString(sys.stdin.buffer.read()), Path(directory))
sys.stdout.buffer.write(reply.SerializeToString())
