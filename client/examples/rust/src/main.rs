//! cargo run [ADDRESS]

use randen_example::connect;
use randen_example::v1::{
    GetBytesRequest, Mode, SampleRequest, Session, StreamBytesRequest, session::Root,
    stream_bytes_request::Length,
};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args().nth(1);
    let mut client = connect(address.as_deref().unwrap_or("127.0.0.1:7310")).await?;

    // No session: the result is unpredictable.
    let request = GetBytesRequest {
        size: Some(16),
        ..Default::default()
    };
    let fresh = client.get_bytes(request).await?.into_inner();
    let hex: Vec<_> = fresh.data.iter().map(|b| format!("{b:02x}")).collect();
    println!("fresh: {}", hex.concat());

    // A session: the same result in every language.
    let session = Session {
        root: Some(Root::Seed("demo".into())),
        path: vec!["table-1".into()],
        draw: (1 << 53) + 1,
        ..Default::default()
    };
    let request = SampleRequest {
        session: Some(session),
        population: Some(52),
        count: Some(5),
        ..Default::default()
    };
    let hand = client.sample(request).await?.into_inner();
    if hand.mode() != Mode::Seeded {
        return Err("the session was lost on the way".into());
    }
    let cards: Vec<_> = hand.indices.iter().map(u64::to_string).collect();
    println!("hand: {}", cards.join(" "));

    // More than one reply holds.
    let request = StreamBytesRequest {
        length: Some(Length::Size(10_000_000)),
        ..Default::default()
    };
    let mut chunks = client.stream_bytes(request).await?.into_inner();
    let mut streamed = 0;
    while let Some(chunk) = chunks.message().await? {
        streamed += chunk.data.len();
    }
    println!("streamed: {streamed}");
    Ok(())
}
