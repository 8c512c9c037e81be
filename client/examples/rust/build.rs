fn main() -> std::io::Result<()> {
    tonic_prost_build::configure()
        .build_server(false)
        .compile_protos(
            &["../../../proto/randen/v1/random.proto"],
            &["../../../proto"],
        )
}
