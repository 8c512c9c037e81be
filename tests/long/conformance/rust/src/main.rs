//! Makes the calls on standard input through the example's stubs. ../relays.py gives the format.
//! Its arguments are the proto's descriptor set, which maps JSON, and the address.

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use randen_example::{Client, connect, v1};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Passes the request through its generated type, and returns the replies, encoded.
async fn call(client: &mut Client, rpc: &str, request: DynamicMessage) -> Result<Vec<Vec<u8>>> {
    macro_rules! send {
        ($method:ident, $type:ident) => {{
            let typed: v1::$type = request.transcode_to()?;
            client.$method(typed).await?.into_inner()
        }};
    }
    let reply = match rpc {
        "GetBytes" => send!(get_bytes, GetBytesRequest).encode_to_vec(),
        "Shuffle" => send!(shuffle, ShuffleRequest).encode_to_vec(),
        "Sample" => send!(sample, SampleRequest).encode_to_vec(),
        "GetNumbers" => send!(get_numbers, GetNumbersRequest).encode_to_vec(),
        "GetTokens" => send!(get_tokens, GetTokensRequest).encode_to_vec(),
        "Permute" => send!(permute, PermuteRequest).encode_to_vec(),
        "Assign" => send!(assign, AssignRequest).encode_to_vec(),
        "Batch" => send!(batch, BatchRequest).encode_to_vec(),
        "StreamBytes" => {
            let mut stream = send!(stream_bytes, StreamBytesRequest);
            let mut chunks = Vec::new();
            while let Some(chunk) = stream.message().await? {
                chunks.push(chunk.encode_to_vec());
            }
            return Ok(chunks);
        }
        _ => return Err(format!("{rpc} draws nothing").into()),
    };
    Ok(vec![reply])
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let args: Vec<_> = std::env::args().collect();
    let pool = DescriptorPool::decode(std::fs::read(&args[1])?.as_slice())?;
    let message = |name| pool.get_message_by_name(&format!("randen.v1.{name}"));
    let mut client = connect(&args[2]).await?;
    for line in std::io::stdin().lines() {
        let line = line?;
        let (rpc, json) = line.split_once(' ').ok_or("a line has no request")?;
        let input = message(format!("{rpc}Request")).ok_or("unknown RPC")?;
        let output = message(format!("{rpc}Response")).ok_or("unknown RPC")?;
        let mut json = serde_json::Deserializer::from_str(json);
        let request = DynamicMessage::deserialize(input, &mut json)?;
        let mut replies = Vec::new();
        for reply in call(&mut client, rpc, request).await? {
            replies.push(DynamicMessage::decode(output.clone(), reply.as_slice())?);
        }
        println!("{}", serde_json::to_string(&replies)?);
    }
    Ok(())
}
