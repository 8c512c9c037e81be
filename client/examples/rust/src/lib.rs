//! The generated stubs, and a way to connect them.

use std::time::Duration;
use tonic::transport::{Channel, Endpoint, Error};

pub mod v1 {
    tonic::include_proto!("randen.v1");
}

pub type Client = v1::random_service_client::RandomServiceClient<Channel>;

/// Connects to "unix:PATH" or "HOST:PORT".
pub async fn connect(address: &str) -> Result<Client, Error> {
    let scheme = if address.starts_with("unix:") {
        ""
    } else {
        "http://"
    };
    let endpoint = Endpoint::from_shared(format!("{scheme}{address}"))?;
    Client::connect(endpoint.timeout(Duration::from_secs(30))).await
}
